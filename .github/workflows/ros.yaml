# The whole suite, launch tests included, on real installations of ROS 2.
name: ROS 2

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        distro: [humble, jazzy]
    container: ros:${{ matrix.distro }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - name: Install dependencies
        run: |
          apt-get update
          apt-get install -y python3-venv
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths . --ignore-src -y
      - name: Test
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          scripts/env ros2 pkg prefix beat_teleop
          scripts/test
