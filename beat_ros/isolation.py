"""Keeps a simulation's ROS traffic away from real robots."""

from collections.abc import Mapping

from beat_core.settings.paths import shipped

SIM_NAMESPACE = "/beat_sim"
DOMAINS = range(30, 100)


def isolated(environment: Mapping[str, str], pid: int) -> dict[str, str]:
    """Return the variables that keep discovery on this machine. A set domain is honoured."""
    variables = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
        "ROS_STATIC_PEERS": "",
        "ROS_DOMAIN_ID": environment.get("ROS_DOMAIN_ID") or str(DOMAINS[pid % len(DOMAINS)]),
    }
    if environment.get("ROS_DISTRO") == "humble":
        variables["ROS_LOCALHOST_ONLY"] = "1"
    return variables


def without_shared_memory(environment: Mapping[str, str]) -> dict[str, str]:
    """Return the variable that makes Fast DDS use loopback UDP alone. The profile says why."""
    # Kilted renamed it, and warns of the old name. With no ROS sourced, the wheels are Jazzy's.
    is_old = environment.get("ROS_DISTRO", "jazzy") in ("humble", "iron", "jazzy")
    name = "FASTRTPS_DEFAULT_PROFILES_FILE" if is_old else "FASTDDS_DEFAULT_PROFILES_FILE"
    return {name: str(shipped("simulation_dds.xml"))}
