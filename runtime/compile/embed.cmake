# cmake -DROOT=kernels -DOUTPUT=file -P embed.cmake: writes the headers as {name, text} initialisers.
file(GLOB_RECURSE names RELATIVE ${ROOT} ${ROOT}/redtune/*.hpp ${ROOT}/redtune/*.cuh)
set(rows "")
foreach(name IN LISTS names)
  file(READ ${ROOT}/${name} text)
  string(APPEND rows "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${rows}")
