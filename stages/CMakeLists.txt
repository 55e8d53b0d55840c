find_library(STB stb REQUIRED)

cutwater_library(stages SOURCES *.cpp */*.cpp */*/*.cpp PUBLIC cutwater_core PRIVATE ${STB})
