"""The peer of `beat_node`: a bare rclpy relay with the same subscriptions."""

import sys

import rclpy
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Joy, LaserScan
from std_msgs.msg import Bool


def main() -> None:
    """Relay until killed."""
    rclpy.init()
    node = rclpy.create_node("relay")
    publisher = node.create_publisher(Twist, "cmd_vel", 10)

    def relay(joy: Joy) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = 1.2 * joy.axes[1], 1.9 * joy.axes[0]
        publisher.publish(twist)

    node.create_subscription(Joy, "joy", relay, 10)
    node.create_subscription(Odometry, "odom", lambda _: None, qos_profile_sensor_data)
    node.create_subscription(Bool, "collision", lambda _: None, qos_profile_sensor_data)
    if "--lidar" in sys.argv:
        node.create_subscription(LaserScan, "scan", lambda _: None, qos_profile_sensor_data)
    rclpy.spin(node)


if __name__ == "__main__":
    main()
