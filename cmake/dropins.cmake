# libclew-crash and libclew-compat.
