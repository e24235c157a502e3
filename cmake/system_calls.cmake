# Lists the system calls that the host's headers know, so that reports can name them.
file(WRITE ${generated_folder}/system_calls.c "#include <sys/syscall.h>\n")
execute_process(COMMAND ${c_compiler} -E -dM ${generated_folder}/system_calls.c
                OUTPUT_VARIABLE macros)
string(REGEX MATCHALL "#define __NR_[a-z0-9_]+ " calls "${macros}")
list(FILTER calls EXCLUDE REGEX "__NR_(syscalls|arch_specific_syscall) ")
list(TRANSFORM calls REPLACE "#define __NR_(.+) " "SYSTEM_CALL(\\1)")
list(SORT calls)
string(JOIN "\n" calls ${calls})
file(CONFIGURE OUTPUT ${generated_folder}/system_calls.inc CONTENT "${calls}\n")
target_include_directories(clew_flags INTERFACE ${generated_folder})
