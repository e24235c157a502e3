# libclew-eh.
