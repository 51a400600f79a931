configure_file(include/heapwarden/hook_abi.h ${PROJECT_BINARY_DIR}/include/heapwarden/hook_abi.h
               COPYONLY)
