# The simulated robot. With a real pad, hold button 0 (A, or cross) and use the left stick.
/**/beat_node:
  ros__parameters:
    axis_linear.x: 1
    axis_angular.yaw: 0
    scale_linear.x: 1.2
    scale_angular.yaw: 1.9
    enable_button: 0
