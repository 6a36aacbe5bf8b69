# Each also builds by itself: capstan-hipcc -O2 pipeline/main.hip -o pipeline
foreach(example histogram matrix_product pipeline)
  capstan_add_hip_program(hip_${example} SOURCES ${example}/main.hip OPTIONS -O2)
endforeach()
