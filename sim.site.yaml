# Which point plays which role. Review this file and commit it; discovering again keeps your edits.

version: 1
station: {name: SimulatedBuilding, host_id: Simulated-0000-0000}
timezone: UTC

# Where discovery looks. List under ignore what it should leave out.
roots:
  - station:|slot:/Drivers
  - station:|slot:/Config
  - station:|slot:/Services

# What equipment says outranks its template. Mark as protected: true whatever must not be tested,
# such as smoke control, laboratories and server rooms.
equipment:
  AHU-1:
    ord: station:|slot:/Drivers/BacnetNetwork/AHU$2d1
    kind: ahu
    room: Air handler, floor 1
    hot_water_plant: Plant
    chilled_water_plant: Plant
    schedule: Occupancy
    design: {min_outdoor_air: 20, economizer_limit: 70, static_limit: 3}
    points:
      enable_cmd: {path: points/SYS$2dEN, restore: release, active: [true, On]} # by name
      occupied_cmd: {path: points/OCC$2dC, restore: release, history: '/SimulatedBuilding/{name}_OCC$2dC', active: [true, On]} # by name
      fan_cmd: {path: points/SF$2dC, restore: release, history: '/SimulatedBuilding/{name}_SF$2dC', active: [true, On]} # by name
      fan_status: {path: points/SF$2dS, history: '/SimulatedBuilding/{name}_SF$2dS', active: [true, On]} # by name
      fan_speed_cmd: {path: points/SF$2dO, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_SF$2dO'} # by name
      duct_static: {path: points/DA$2dP, unit: in/wc, history: '/SimulatedBuilding/{name}_DA$2dP'} # by name
      duct_static_sp: {path: points/DAP$2dSP, unit: in/wc, restore: release, history: '/SimulatedBuilding/{name}_DAP$2dSP'} # by name
      duct_static_limit: {path: points/DAP$2dHL, unit: in/wc} # by name
      supply_temp: {path: points/DA$2dT, unit: °F, history: '/SimulatedBuilding/{name}_DA$2dT'} # by name
      supply_temp_sp: {path: points/DAT$2dSP, unit: °F, restore: release, history: '/SimulatedBuilding/{name}_DAT$2dSP'} # by name
      mixed_temp: {path: points/MA$2dT, unit: °F, history: '/SimulatedBuilding/{name}_MA$2dT'} # by name
      return_temp: {path: points/RA$2dT, unit: °F, history: '/SimulatedBuilding/{name}_RA$2dT'} # by name
      outdoor_temp: {path: points/OA$2dT, unit: °F, history: '/SimulatedBuilding/{name}_OA$2dT'} # by name
      outdoor_humidity: {path: points/OA$2dH, unit: '%RH'} # by name
      outdoor_damper_cmd: {path: points/OAD$2dO, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_OAD$2dO'} # by name
      return_damper_cmd: {path: points/RAD$2dO, unit: '%', restore: release} # by name
      cooling_valve_cmd: {path: points/CLG$2dO, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_CLG$2dO'} # by name
      heating_valve_cmd: {path: points/HTG$2dO, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_HTG$2dO'} # by name
      economizer_limit_sp: {path: points/ECON$2dHL, unit: °F, restore: release} # by name
      min_outdoor_sp: {path: points/OAD$2dMINPOS, unit: '%', restore: write_back} # by name
      smoke_alarm: {path: points/SMOKE$2dA, active: [true, On]} # by name
      freeze_alarm: {path: points/LT$2dA, active: [true, On]} # by name
      high_static_alarm: {path: points/HSP$2dA, active: [true, On]} # by name
      filter_alarm: {path: points/FILT$2dA, active: [true, On]} # by name
  AHU-2:
    ord: station:|slot:/Drivers/BacnetNetwork/AHU$2d2
    kind: ahu
    room: Air handler, floor 2
    hot_water_plant: Plant
    chilled_water_plant: Plant
    schedule: Occupancy
    design: {min_outdoor_air: 20, economizer_limit: 70, static_limit: 3}
    points:
      enable_cmd: {path: points/UnitEnable, restore: release, active: [true, On]} # by tags
      occupied_cmd: {path: points/OccupiedCmd, restore: release, history: '/SimulatedBuilding/{name}_OccupiedCmd', active: [true, On]} # by tags
      fan_cmd: {path: points/SupplyFanCmd, restore: release, history: '/SimulatedBuilding/{name}_SupplyFanCmd', active: [true, On]} # by tags
      fan_status: {path: points/SupplyFanStatus, history: '/SimulatedBuilding/{name}_SupplyFanStatus', active: [true, On]} # by tags
      fan_speed_cmd: {path: points/SupplyFanSpeed, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_SupplyFanSpeed'} # by tags
      duct_static: {path: points/DuctStatic, unit: in/wc, history: '/SimulatedBuilding/{name}_DuctStatic'} # by tags
      duct_static_sp: {path: points/DuctStaticSp, unit: in/wc, restore: release, history: '/SimulatedBuilding/{name}_DuctStaticSp'} # by tags
      duct_static_limit: {path: points/StaticHighLimit, unit: in/wc} # by tags
      supply_temp: {path: points/SupplyAirTemp, unit: °F, history: '/SimulatedBuilding/{name}_SupplyAirTemp'} # by tags
      supply_temp_sp: {path: points/SupplyAirTempSp, unit: °F, restore: release, history: '/SimulatedBuilding/{name}_SupplyAirTempSp'} # by tags
      mixed_temp: {path: points/MixedAirTemp, unit: °F, history: '/SimulatedBuilding/{name}_MixedAirTemp'} # by tags
      return_temp: {path: points/ReturnAirTemp, unit: °F, history: '/SimulatedBuilding/{name}_ReturnAirTemp'} # by tags
      outdoor_temp: {path: points/OutdoorAirTemp, unit: °F, history: '/SimulatedBuilding/{name}_OutdoorAirTemp'} # by tags
      outdoor_humidity: {path: points/OutdoorHumidity, unit: '%RH'} # by tags
      outdoor_damper_cmd: {path: points/OutdoorDamperCmd, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_OutdoorDamperCmd'} # by tags
      return_damper_cmd: {path: points/ReturnDamperCmd, unit: '%', restore: release} # by tags
      cooling_valve_cmd: {path: points/CoolingValveCmd, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_CoolingValveCmd'} # by tags
      heating_valve_cmd: {path: points/HeatingValveCmd, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_HeatingValveCmd'} # by tags
      economizer_limit_sp: {path: points/EconHighLimit, unit: °F, restore: release} # by tags
      min_outdoor_sp: {path: points/MinOutdoorDamper, unit: '%', restore: write_back} # by tags
      smoke_alarm: {path: points/SmokeAlarm, active: [true, On]} # by tags
      freeze_alarm: {path: points/Freezestat, active: [true, On]} # by tags
      high_static_alarm: {path: points/HighStaticAlarm, active: [true, On]} # by tags
      filter_alarm: {path: points/FilterAlarm, active: [true, On]} # by tags
  Plant:
    ord: station:|slot:/Drivers/BacnetNetwork/Plant
    kind: plant
    room: Hot and chilled water plant
    points:
      hot_water_temp: {path: points/HWS$2dT, unit: °F, history: /SimulatedBuilding/Plant_HWS$2dT} # by name
      hot_water_pump_status: {path: points/HWP$2dS, history: /SimulatedBuilding/Plant_HWP$2dS, active: [true, On]} # by name
      chilled_water_temp: {path: points/CHWS$2dT, unit: °F, history: /SimulatedBuilding/Plant_CHWS$2dT} # by name
      chilled_water_pump_status: {path: points/CHWP$2dS, history: /SimulatedBuilding/Plant_CHWP$2dS, active: [true, On]} # by name
  VAV-101:
    ord: station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101
    kind: box
    ahu: AHU-1
    room: Office 101
    heat: hot_water
    design: {max_flow: 1000, min_flow: 300, heating_flow: 400}
    points:
      zone_temp: {path: points/ZN$2dT, unit: °F, history: '/SimulatedBuilding/{name}_ZN$2dT'} # by name
      cooling_sp: {path: points/CLG$2dSP, unit: °F, restore: release, history: '/SimulatedBuilding/{name}_CLG$2dSP'} # by name
      heating_sp: {path: points/HTG$2dSP, unit: °F, restore: release, history: '/SimulatedBuilding/{name}_HTG$2dSP'} # by name
      airflow: {path: points/SA$2dF, unit: cfm, history: '/SimulatedBuilding/{name}_SA$2dF'} # by name
      airflow_sp: {path: points/SAFLOW$2dSP, unit: cfm, restore: release, history: '/SimulatedBuilding/{name}_SAFLOW$2dSP'} # by name
      max_flow_sp: {path: points/CLG$2dMAXFLOW, unit: cfm, restore: write_back} # by name
      min_flow_sp: {path: points/CLG$2dMINFLOW, unit: cfm, restore: write_back} # by name
      heating_flow_sp: {path: points/HTG$2dFLOW, unit: cfm, restore: write_back} # by name
      damper_cmd: {path: points/DPR$2dO, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_DPR$2dO'} # by name
      reheat_cmd: {path: points/HTG$2dO, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_HTG$2dO'} # by name
      discharge_temp: {path: points/DA$2dT, unit: °F} # by name
      occupancy_mode: {path: points/OCC$2dMODE, active: [Occupied]} # by name
  VAV_201:
    ord: station:|slot:/Drivers/BacnetNetwork/MSTP2/VAV_201
    kind: box
    ahu: AHU-2
    room: Office 201
    heat: hot_water
    design: {max_flow: 1000, min_flow: 300, heating_flow: 400}
    points:
      zone_temp: {path: points/SpaceTemp, unit: °F, history: '/SimulatedBuilding/{name}_SpaceTemp'} # by tags
      cooling_sp: {path: points/CoolSetpoint, unit: °F, restore: release, history: '/SimulatedBuilding/{name}_CoolSetpoint'} # by tags
      heating_sp: {path: points/HeatSetpoint, unit: °F, restore: release, history: '/SimulatedBuilding/{name}_HeatSetpoint'} # by tags
      airflow: {path: points/BoxFlow, unit: cfm, history: '/SimulatedBuilding/{name}_BoxFlow'} # by tags
      airflow_sp: {path: points/AirflowSp, unit: cfm, restore: release, history: '/SimulatedBuilding/{name}_AirflowSp'} # by tags
      max_flow_sp: {path: points/MaxFlowSp, unit: cfm, restore: write_back} # by tags
      min_flow_sp: {path: points/MinFlowSp, unit: cfm, restore: write_back} # by tags
      heating_flow_sp: {path: points/HeatFlowSp, unit: cfm, restore: write_back} # by tags
      damper_cmd: {path: points/DamperCmd, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_DamperCmd'} # by tags
      damper_position: {path: points/DamperPosition, unit: '%'} # by tags
      reheat_cmd: {path: points/ReheatCmd, unit: '%', restore: release, history: '/SimulatedBuilding/{name}_ReheatCmd'} # by tags
      discharge_temp: {path: points/DischargeTemp, unit: °F} # by tags
      occupancy_mode: {path: points/OccupancyMode, active: [Occupied]} # by tags

schedules:
  Occupancy: station:|slot:/Drivers/Schedules/Occupancy

# Devices that are no box, air handler or plant, as far as their names and tags show.
unrecognised:
  - station:|slot:/Drivers/BacnetNetwork/localDevice

unreached:
  - {ord: 'station:|slot:/', reason: what lies outside the roots was not searched}
