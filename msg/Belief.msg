# What type of operator the node thinks is driving.

std_msgs/Header header
string[] types             # the name of each type
float64[] probability      # of each type; sums to 1
float64[] best_sensitivity # the level that suits each type
