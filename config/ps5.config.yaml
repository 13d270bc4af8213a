# A PlayStation 5 pad through joy_node. The left stick drives and steers.
# The buttons have the kernel's numbers, which joy_node gives with SDL_JOYSTICK_HIDAPI=0.
/**/beat_node:
  ros__parameters:
    axis_linear.x: 1
    axis_angular.yaw: 0
    scale_linear.x: 0.7
    scale_angular.yaw: 0.4
    scale_linear_turbo.x: 1.5
    scale_angular_turbo.yaw: 1.0
    enable_button: 7  # R2
    enable_turbo_button: 5  # R1
