cmake_minimum_required(VERSION 3.16)
project(beat_teleop)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(std_msgs REQUIRED)

rosidl_generate_interfaces(${PROJECT_NAME}
  msg/Belief.msg
  msg/SensitivityChange.msg
  DEPENDENCIES std_msgs
)
# The generator exports numpy's include path, which CMake refuses if a venv puts it in this tree.
if(TARGET ${PROJECT_NAME}__rosidl_generator_py)
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
endif()

install(DIRECTORY beat_core beat_ros beat_tools
  DESTINATION ${PYTHON_INSTALL_DIR}
  PATTERN __pycache__ EXCLUDE
)
install(DIRECTORY config DESTINATION ${PYTHON_INSTALL_DIR}/beat_core)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

function(install_entry_point name module function destination)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/entry_points/${name})
  file(WRITE ${script} "#!/usr/bin/env python3\nfrom ${module} import ${function}\n\n${function}()\n")
  file(COPY ${script} DESTINATION ${CMAKE_CURRENT_BINARY_DIR}/bin FILE_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${CMAKE_CURRENT_BINARY_DIR}/bin/${name} DESTINATION ${destination})
endfunction()

foreach(node beat_node game_node sim_joystick sim_robot)
  install_entry_point(${node} beat_ros.programs ${node} lib/${PROJECT_NAME})
endforeach()
install_entry_point(beat beat_tools.cli main bin)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
