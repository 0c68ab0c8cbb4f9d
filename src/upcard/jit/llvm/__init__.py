"""The LLVM code of the intrinsics. Each module here defines those of its namesake in `jit`.

Numba calls a definition at compile time, with its typing context and the types of the arguments.
It returns a signature, and a function that writes the instructions. All of this is portable LLVM,
which is lowered for whatever processor is at hand. It is imported only when something is compiled.
"""
