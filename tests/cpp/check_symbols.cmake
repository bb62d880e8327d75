# Fails if OBJECT exports a symbol outside the namespace bplda::ISA. The linker keeps one copy of a
# shared inline function, and a copy built for a wide instruction set would crash an older CPU.
execute_process(COMMAND ${NM} --defined-only --extern-only ${OBJECT}
                OUTPUT_VARIABLE table COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^ \n]+\n" symbols "${table}")
string(LENGTH ${ISA} length)
set(own "^(__odr_asan[._a-z]*)?_+Z+NK?5bplda${length}${ISA}")
if(NOT table MATCHES "5bplda${length}${ISA}${TABLE}")
  message(FATAL_ERROR "${OBJECT} does not define its table of functions, ${TABLE}")
endif()
list(FILTER symbols EXCLUDE REGEX "${own}|^DW\\.ref\\.|^_+asan_|^_+clang_call_terminate")
if(symbols)
  message(FATAL_ERROR "Symbols outside bplda::${ISA}:\n${symbols}")
endif()
