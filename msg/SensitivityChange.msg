# The node chose another level. On a robot, the sensitivity in force then ramps to it.

std_msgs/Header header
float64 previous
float64 current
string reason
