# What a point can be for, and the names and tags by which discovery knows it.

# In an alias, each of these words stands for all of its spellings. Case and separators never count.
spellings:
  zone: [zn, space, spc, room, rm]
  temp: [t, tmp, temperature]
  sp: [setpoint, setpt, stpt, spt, stp]
  cmd: [c, o, command, comd, out, output]
  status: [s, sts, stat, proof]
  alarm: [a, alm, trip]
  position: [pos, posn, feedback, fb, fbk]
  damper: [dpr, dmpr, dmp]
  valve: [vlv]
  flow: [flo, flw, airflow, cfm]
  cooling: [clg, cool]
  heating: [htg, heat]
  reheat: [rh, rht]
  electric: [elec]
  occupied: [occ, occupancy]
  effective: [eff, act, actual, active]
  max: [maximum]
  min: [minimum]
  supply: [sa, sup, supplyair]
  discharge: [da, disch, dischair, dischargeair]
  return: [ra, ret, returnair]
  mixed: [ma, mixedair]
  outdoor: [oa, osa, outside, outdoorair, outsideair]
  humidity: [h, hum, rh]
  static: [staticpressure, press, pressure]
  supplyfan: [sf, saf, supfan, fan]
  hotwater: [hw, hhw]
  chilledwater: [chw]

# Words that a driver puts before a name, and that say nothing of its role.
prefixes: [nvo, nvi, nci]

# Folders that sort one piece of equipment's points, and are not equipment themselves.
folders: [points, inputs, outputs, setpoints, io, ai, ao, av, bi, bo, bv, mv, msv, status, commands, config, settings, alarms]

# Tags that make a point something other than a role which lacks them.
qualifiers: [unocc, standby, exhaust, inlet, entering, delta, dewPoint, wetBulb, effective]

# Words in a name or description that mark equipment as not to be tested.
protected: [smoke control, lab, labs, laboratory, fume hood, isolation, operating, surgery, pharmacy, clean room,
  server, data center, data centre, it closet, mdf, idf]

# Names of equipment that has some of these roles, and is none of these kinds.
others: [fcu, fan coil, heat pump, wshp, crac, unit heater, exhaust]

# A role that `marks` its kind is evidence of that kind. An `unsure` alias only ever raises a question.
kinds:
  - name: box
    tags: [vav]
    words: [vav, vma, tu, fpb, fptu, cav]
    roles:
      - name: zone_temp
        says: Room temperature
        quantity: temperature
        direction: sensor
        marks: true
        tags: [zone air temp sensor]
        aliases: [zone temp, zone air temp, ART]
      - name: zone_sp
        says: Room setpoint, where one serves for heating and cooling
        quantity: temperature
        direction: setpoint
        marks: true
        tags: [zone air temp sp]
        aliases: [zone sp, zone temp sp, temp sp, ARS]
      - name: cooling_sp
        says: Occupied cooling setpoint
        quantity: temperature
        direction: setpoint
        tags: [zone air temp cooling sp, zone air temp occ cooling sp]
        aliases: [cooling sp, occupied cooling sp, cooling occupied sp, zone cooling sp, day cooling sp]
      - name: heating_sp
        says: Occupied heating setpoint
        quantity: temperature
        direction: setpoint
        tags: [zone air temp heating sp, zone air temp occ heating sp]
        aliases: [heating sp, occupied heating sp, heating occupied sp, zone heating sp, day heating sp]
      - name: effective_cooling_sp
        says: The cooling setpoint in force, which the controller calculates
        quantity: temperature
        direction: sensor
        tags: [zone air temp effective cooling sp]
        aliases: [effective cooling sp]
      - name: effective_heating_sp
        says: The heating setpoint in force
        quantity: temperature
        direction: sensor
        tags: [zone air temp effective heating sp]
        aliases: [effective heating sp]
      - name: zone_humidity
        says: Room humidity
        quantity: humidity
        direction: sensor
        tags: [zone air humidity sensor]
        aliases: [zone humidity]
        unsure: [RH]
      - name: zone_co2
        says: Room carbon dioxide
        quantity: concentration
        direction: sensor
        tags: [zone air co2 sensor]
        aliases: [zone CO2, CO2, ZN-Q]
      - name: airflow
        says: Measured airflow
        quantity: flow
        direction: sensor
        marks: true
        required: true
        tags: [discharge air flow sensor, air flow sensor]
        aliases: [flow, SA-F, supply flow, box flow, discharge flow, air volume]
      - name: airflow_sp
        says: The airflow that the controller aims for
        quantity: flow
        direction: setpoint
        marks: true
        tags: [discharge air flow sp, air flow sp]
        aliases: [flow sp, SAF-SP, supply flow sp, box flow sp]
      - name: max_flow_sp
        says: Cooling maximum airflow
        quantity: flow
        direction: setpoint
        marks: true
        tags: [air flow max sp, discharge air flow max sp, discharge air flow cooling max sp]
        aliases: [max flow, max flow sp, cooling max flow, cooling max flow sp, cooling flow max, ctl flow max]
      - name: min_flow_sp
        says: Minimum airflow
        quantity: flow
        direction: setpoint
        marks: true
        tags: [air flow min sp, discharge air flow min sp, discharge air flow cooling min sp]
        aliases: [min flow, min flow sp, cooling min flow, cooling min flow sp, cooling flow min, ctl flow min]
      - name: heating_flow_sp
        says: Airflow when heating
        quantity: flow
        direction: setpoint
        tags: [air flow heating sp, discharge air flow heating sp]
        aliases: [heating flow, heating flow sp, reheat flow]
      - name: damper_cmd
        says: Damper command
        quantity: percent
        direction: command
        marks: true
        required: true
        tags: [air damper cmd, damper cmd, discharge air damper cmd]
        aliases: [damper cmd]
        unsure: [damper, damper position]
      - name: damper_position
        says: Damper feedback, which may only echo the command
        quantity: percent
        direction: sensor
        tags: [air damper sensor, damper sensor, discharge air damper sensor]
        aliases: [damper position]
      - name: reheat_cmd
        says: Reheat command
        quantity: percent
        direction: command
        marks: true
        tags: [reheat valve cmd, heat valve cmd, hot water valve cmd]
        aliases: [heating cmd, reheat cmd, reheat valve, heating valve, reheat valve cmd, heating valve cmd, hotwater valve, hotwater valve cmd]
        unsure: [reheat, valve cmd]
      - name: electric_heat_cmd
        says: Modulating electric heat command
        quantity: percent
        direction: command
        tags: [elec heat cmd]
        aliases: [EH cmd, electric heating cmd, electric reheat cmd]
      - name: electric_heat_status
        says: Electric heat is on
        quantity: state
        direction: sensor
        tags: [elec heat run sensor]
        aliases: [EH status, electric heating status, electric reheat status]
      - name: discharge_temp
        says: Air temperature after the reheat coil
        quantity: temperature
        direction: sensor
        tags: [discharge air temp sensor]
        aliases: [discharge temp, aux temp]
        unsure: [supply temp]
      - name: box_fan_cmd
        says: The box's own fan command
        quantity: state
        direction: command
        tags: [fan run cmd, fan cmd]
        aliases: [supplyfan cmd, supplyfan SS]
      - name: box_fan_status
        says: The box's own fan is running
        quantity: state
        direction: sensor
        tags: [fan run sensor, fan sensor]
        aliases: [supplyfan status]
      - name: occupancy_mode
        says: The box is in occupied mode
        quantity: state
        direction: sensor
        tags: [occupied sensor, occupied cmd]
        aliases: [occupied mode, occupied status, occupied cmd, effective occupied]

  - name: ahu
    tags: [ahu, rtu, doas, mau]
    words: [ahu, ah, rtu, air handler, doas, mau]
    roles:
      - name: enable_cmd
        says: Lets the unit run, through its own interlocks
        quantity: state
        direction: command
        tags: [enable cmd]
        aliases: [SYS-EN, system enable, unit enable, UNIT-EN]
      - name: occupied_cmd
        says: Occupancy, usually from a schedule
        quantity: state
        direction: command
        tags: [occupied cmd]
        aliases: [occupied cmd, occupied mode, occupied schedule]
      - name: fan_cmd
        says: Supply fan command
        quantity: state
        direction: command
        tags: [discharge fan run cmd, discharge fan cmd, discharge air fan run cmd]
        aliases: [supplyfan cmd, supplyfan SS, supplyfan start stop]
      - name: fan_status
        says: The supply fan is running
        quantity: state
        direction: sensor
        required: true
        tags: [discharge fan run sensor, discharge fan sensor, discharge air fan run sensor]
        aliases: [supplyfan status]
      - name: fan_speed_cmd
        says: Supply fan speed command
        quantity: percent
        direction: command
        tags: [discharge fan speed cmd, discharge air fan speed cmd]
        aliases: [supplyfan cmd, supplyfan speed, supplyfan speed cmd, supplyfan VFD cmd, supplyfan VFD speed]
      - name: return_fan_status
        says: The return or relief fan is running
        quantity: state
        direction: sensor
        marks: true
        tags: [return fan run sensor]
        aliases: [RF status, return fan status, relief fan status]
      - name: duct_static
        says: Supply duct static pressure
        quantity: pressure
        direction: sensor
        marks: true
        required: true
        tags: [discharge air pressure sensor]
        aliases: [DA-P, DSP, SA-SP, duct static, supply static, discharge static]
      - name: duct_static_sp
        says: Its setpoint
        quantity: pressure
        direction: setpoint
        marks: true
        tags: [discharge air pressure sp]
        aliases: [DAP sp, DSP sp, duct static sp, supply static sp, discharge static sp, static sp]
      - name: duct_static_limit
        says: The static pressure at which the fan is cut out
        quantity: pressure
        direction: sensor
        tags: [discharge air pressure max sp]
        aliases: [DAP-HL, static high limit, duct static high limit]
      - name: supply_temp
        says: Supply air temperature
        quantity: temperature
        direction: sensor
        required: true
        tags: [discharge air temp sensor]
        aliases: [discharge temp, supply temp]
      - name: supply_temp_sp
        says: Its setpoint
        quantity: temperature
        direction: setpoint
        tags: [discharge air temp sp]
        aliases: [discharge temp sp, supply temp sp]
        unsure: [SA-SP]
      - name: mixed_temp
        says: Mixed air temperature
        quantity: temperature
        direction: sensor
        marks: true
        tags: [mixed air temp sensor]
        aliases: [mixed temp]
      - name: return_temp
        says: Return air temperature
        quantity: temperature
        direction: sensor
        marks: true
        tags: [return air temp sensor]
        aliases: [return temp]
      - name: outdoor_temp
        says: Outdoor air temperature
        quantity: temperature
        direction: sensor
        tags: [outside air temp sensor]
        aliases: [outdoor temp]
      - name: outdoor_humidity
        says: Outdoor humidity
        quantity: humidity
        direction: sensor
        tags: [outside air humidity sensor]
        aliases: [outdoor humidity]
      - name: outdoor_damper_cmd
        says: Outdoor damper command
        quantity: percent
        direction: command
        marks: true
        tags: [outside air damper cmd]
        aliases: [OAD cmd, outdoor damper cmd, economizer cmd, econ cmd]
        unsure: [outdoor damper, outdoor damper position, OAD]
      - name: return_damper_cmd
        says: Return damper command
        quantity: percent
        direction: command
        marks: true
        tags: [return air damper cmd]
        aliases: [RAD cmd, return damper cmd]
        unsure: [return damper, return damper position]
      - name: relief_damper_cmd
        says: Relief or exhaust damper command
        quantity: percent
        direction: command
        tags: [exhaust air damper cmd]
        aliases: [EAD cmd, EA damper cmd, relief damper cmd, exhaust damper cmd]
      - name: cooling_valve_cmd
        says: Cooling valve command
        quantity: percent
        direction: command
        marks: true
        tags: [cool valve cmd, chilled water valve cmd]
        aliases: [cooling cmd, cooling valve, cooling valve cmd, chilledwater valve, chilledwater valve cmd]
      - name: heating_valve_cmd
        says: Heating valve command
        quantity: percent
        direction: command
        tags: [heat valve cmd, hot water valve cmd]
        aliases: [heating cmd, heating valve, heating valve cmd, hotwater valve, hotwater valve cmd]
      - name: economizer_limit_sp
        says: The outdoor temperature above which the economizer is locked out
        quantity: temperature
        direction: setpoint
        tags: [economizer outside air temp max sp]
        aliases: [ECON-HL, econ high limit, economizer high limit, econ lockout sp, economizer lockout sp]
      - name: min_outdoor_sp
        says: Minimum position of the outdoor damper
        quantity: percent
        direction: setpoint
        tags: [outside air damper min sp]
        aliases: [OAD min position, min outdoor damper, outdoor damper min position, outdoor min position, min outdoor position]
      - name: smoke_alarm
        says: Duct smoke detector has tripped
        quantity: state
        direction: sensor
        tags: [smoke alarm sensor]
        aliases: [smoke, smoke alarm, smoke detector, duct smoke, supply smoke]
      - name: freeze_alarm
        says: Freezestat has tripped
        quantity: state
        direction: sensor
        tags: [freezeStat alarm sensor, freezeStat sensor]
        aliases: [LT-A, freezestat, freezestat alarm, freeze alarm, low temp alarm, low limit alarm]
      - name: high_static_alarm
        says: High static cut-out has tripped
        quantity: state
        direction: sensor
        tags: [pressure alarm sensor]
        aliases: [HSP-A, high static, high static alarm]
      - name: filter_alarm
        says: The filter is dirty
        quantity: state
        direction: sensor
        tags: [filter alarm sensor]
        aliases: [FILT alarm, filter alarm, filter status, dirty filter]

  - name: plant
    tags: [plant, hotWaterPlant, chilledWaterPlant]
    words: [plant, boiler, chiller]
    roles:
      - name: hot_water_temp
        says: Hot water supply temperature
        quantity: temperature
        direction: sensor
        marks: true
        tags: [hot water leaving temp sensor]
        aliases: [hotwater S temp, hotwater supply temp]
      - name: hot_water_pump_status
        says: A hot water pump is running
        quantity: state
        direction: sensor
        marks: true
        tags: [hot water pump run sensor]
        aliases: [hotwater P status, hotwater pump status]
      - name: chilled_water_temp
        says: Chilled water supply temperature
        quantity: temperature
        direction: sensor
        marks: true
        tags: [chilled water leaving temp sensor]
        aliases: [chilledwater S temp, chilledwater supply temp]
      - name: chilled_water_pump_status
        says: A chilled water pump is running
        quantity: state
        direction: sensor
        marks: true
        tags: [chilled water pump run sensor]
        aliases: [chilledwater P status, chilledwater pump status]
