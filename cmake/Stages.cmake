# Writes the code that follows from the list of stages in stages/CMakeLists.txt.

# stage(TYPE STEM [OWN_STEPS])
#
# stages/STEM.hpp declares the settings TYPE, and stages/STEM_step.hpp the class template TYPEStep
# that both back ends run. With OWN_STEPS, each back end defines make_step for TYPE by hand instead.
function(stage type stem)
  cmake_parse_arguments(PARSE_ARGV 2 arg OWN_STEPS "" "")
  set_property(GLOBAL APPEND PROPERTY stage_types ${type})
  set_property(GLOBAL APPEND PROPERTY stage_stems ${stem})
  if(NOT arg_OWN_STEPS)
    set_property(GLOBAL APPEND PROPERTY shared_step_stems ${stem})
    set_property(GLOBAL APPEND PROPERTY types_in_${stem} ${type})
  endif()
endfunction()

# Gives the target stages/stage_list.hpp, which defines the variant Stage.
function(write_stage_list target)
  get_property(types GLOBAL PROPERTY stage_types)
  get_property(includes GLOBAL PROPERTY stage_stems)
  list(JOIN types ", " types)
  list(REMOVE_DUPLICATES includes)
  list(TRANSFORM includes REPLACE .+ "#include \"stages/\\0.hpp\"")
  list(JOIN includes "\n" includes)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/stages/stage_list.hpp @ONLY CONTENT [[
#pragma once

#include <variant>

@includes@

namespace cutwater {

/// The settings of any one stage.
using Stage = std::variant<@types@>;

}  // namespace cutwater
]])
  target_include_directories(${target} PUBLIC ${PROJECT_BINARY_DIR}/generated)
endfunction()

# add_shared_steps(BACK_END EXTENSION HEADER...) compiles the shared steps into that back end's
# library, one file for each stem. The headers define its Context.
function(add_shared_steps back_end extension)
  list(TRANSFORM ARGN REPLACE .+ "#include \"\\0\"" OUTPUT_VARIABLE includes)
  list(JOIN includes "\n" includes)
  get_property(stems GLOBAL PROPERTY shared_step_stems)
  list(REMOVE_DUPLICATES stems)
  foreach(stem IN LISTS stems)
    get_property(types GLOBAL PROPERTY types_in_${stem})
    set(factories "")
    foreach(type IN LISTS types)
      string(CONFIGURE [[
template <>
std::unique_ptr<Step> make_step(const @type@& settings) {
  return std::make_unique<@type@Step<Context>>(settings);
}
]] factory @ONLY)
      string(APPEND factories "${factory}")
    endforeach()
    set(source ${PROJECT_BINARY_DIR}/generated/${back_end}/${stem}_step.${extension})
    file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "stages/@stem@_step.hpp"

@includes@

namespace cutwater::@back_end@ {
@factories@}
]])
    target_sources(cutwater_${back_end} PRIVATE ${source})
  endforeach()
  join_by_folder(cutwater_${back_end})
endfunction()
