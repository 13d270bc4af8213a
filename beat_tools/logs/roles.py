"""What a bag's topics are read for, and the message types that each may have."""

_TWISTS = ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped")
TOPIC_ROLES = {
    "joy": ("sensor_msgs/msg/Joy",),
    "odom": ("nav_msgs/msg/Odometry",),
    "mux": _TWISTS,
    "stop": ("std_msgs/msg/Bool",),
    "collision": ("std_msgs/msg/Bool",),
    "sensitivity": ("std_msgs/msg/Float64",),
    "cmd_vel": _TWISTS,
}


def topic_option(role: str) -> str:
    """Return the option of `beat` that names the topic for a role."""
    return f"--{role.replace('_', '-')}-topic"
