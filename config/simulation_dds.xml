<?xml version="1.0" encoding="UTF-8"?>
<!--
  A Fast DDS profile for nodes that all run on this machine. They listen on loopback UDP alone.

  Otherwise each new process tries the shared-memory ports from 7000 up, whatever its domain. A
  process that is ending removes its port before it frees the port's lock, and a new one that comes
  in between prints "RTPS_TRANSPORT_SHM Error: Failed init_port" on its standard output.
-->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <participant profile_name="simulation" is_default_profile="true">
    <rtps>
      <defaultUnicastLocatorList>
        <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
      </defaultUnicastLocatorList>
    </rtps>
  </participant>
</profiles>
