cutwater_library(pipeline SOURCES *.cpp PUBLIC cutwater_stages)
