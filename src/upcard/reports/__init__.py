"""A run as one HTML page, made from its folder alone."""

from upcard.reports.writing import report as report
