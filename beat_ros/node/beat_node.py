"""The node that drops in for teleop_twist_joy."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from rcl_interfaces.msg import SetParametersResult
from rcl_interfaces.srv import SetParameters, SetParametersAtomically
from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.exceptions import ParameterException
from rclpy.parameter import Parameter as RosParameter
from std_srvs.srv import Trigger

from beat_core.errors import BeatError
from beat_core.game.settings import GAME_PILOT
from beat_core.settings.layers import Section
from beat_core.settings.parameters import GAME, PARAMETERS, Settings, numbers_as_text
from beat_core.settings.params_file import read_settings
from beat_core.teleop.intent import ZERO
from beat_ros.base import BaseNode, checked_values, from_ros, run, to_ros
from beat_ros.log import printable
from beat_ros.node.outputs import Outputs
from beat_ros.node.robot_link import RobotLink


class BeatNode(BaseNode):
    """Owns the parameters and the reset service, and stops the robot on exit."""

    def __init__(self, sections: Sequence[Section]) -> None:
        super().__init__("beat_node")
        reading = read_settings(sections, self.get_fully_qualified_name(), GAME_PILOT)
        settings = reading.settings
        self.use_ros_parameters(reading.others)
        self._outputs = Outputs(self)
        self._outputs.configure(settings)
        if settings["model"] == GAME:
            from beat_ros.node.game_link import GameLink

            values = checked_values(GAME_PILOT, reading.others)
            self.declare(GAME_PILOT, values.__getitem__, live=False)
            self._link: RobotLink | GameLink = GameLink(self, self._outputs, settings, values)
        else:
            self._link = RobotLink(self, self._outputs, settings, self._show_parameters)
            self._let_changes_wait(self._link)
        self.declare(PARAMETERS, settings.__getitem__, live=True)  # while the topics connect
        self.add_on_set_parameters_callback(self._on_set)
        self.create_service(Trigger, "~/reset", self._on_reset)
        self.journal.info("; ".join([self._link.describe(), *reading.notes]))
        for warning in reading.warnings:
            self.journal.warn(warning)

    def halt(self) -> None:
        """Stop the robot, and keep it still until the stick has been centred."""
        if isinstance(self._link, RobotLink):
            self._link.halt()
        self._outputs.flush()

    def close(self) -> None:
        """Stop the robot first, and only then save."""
        self._outputs.command(ZERO)
        self._outputs.flush()
        self._link.close()

    def _let_changes_wait(self, link: RobotLink) -> None:
        """Answer requests to set parameters in coroutines, which Joy and the timer overtake."""

        async def set_together(messages: Sequence[Any]) -> SetParametersResult:
            parameters = [RosParameter.from_parameter_msg(message) for message in messages]
            settings = link.settings
            with suppress(BeatError):  # setting them gives the reason
                settings = self._changed(parameters)
            try:
                async with link.files.read_for(settings):
                    return self.set_parameters_atomically(parameters)
            except ParameterException as error:
                return SetParametersResult(successful=False, reason=printable(str(error)))

        async def each(request: Any, response: Any) -> Any:  # noqa: ANN401
            response.results = [await set_together([message]) for message in request.parameters]
            return response

        async def atomically(request: Any, response: Any) -> Any:  # noqa: ANN401
            response.result = await set_together(request.parameters)
            return response

        group = MutuallyExclusiveCallbackGroup()  # one request at a time, in order
        callbacks = {SetParameters: each, SetParametersAtomically: atomically}
        for service in self.services:
            if service.srv_type in callbacks:
                service.callback, service.callback_group = callbacks[service.srv_type], group
                group.add_entity(service)

    def _changed(self, parameters: Sequence[RosParameter]) -> Settings:
        old = self._link.settings
        values = {p.name: from_ros(p.value) for p in parameters if p.name in PARAMETERS}
        asked = old.changed(values)
        # Loading a dump sets each parameter to what it is, which must change nothing.
        return old.changed({n: v for n, v in values.items() if asked.differs(old, n)})

    def _on_set(self, parameters: Sequence[RosParameter]) -> SetParametersResult:
        try:
            settings = self._changed(parameters)
            if settings != self._link.settings:
                self._link.configure(settings)
                self._outputs.configure(settings)
        except Exception as error:  # noqa: BLE001 - anything raised here would end the node
            return SetParametersResult(successful=False, reason=printable(str(error)))
        sent = {p.name: p.value for p in parameters if p.name in PARAMETERS}
        for warning in numbers_as_text(sent):
            self.journal.warn(warning)
        return SetParametersResult(successful=True)

    def _on_reset(self, _request: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._link.reset()
        response.success, response.message = True, "starting afresh for a new operator"
        return response

    def _show_parameters(self, settings: Settings) -> None:
        """Make `ros2 param get` show what is in force, such as 1.0 for a 1 that was set."""
        for name in PARAMETERS:
            value = to_ros(settings[name])
            if repr(from_ros(self.get_parameter(name).value)) != repr(value):
                self.set_parameters([RosParameter(name, value=value)])


def main() -> None:
    """Run the node."""
    run("beat_node", BeatNode)
