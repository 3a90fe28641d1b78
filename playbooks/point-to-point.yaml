version: 1
name: point-to-point
description: >-
  With a technician at the equipment, compare each sensor with an instrument, and stroke each damper and valve while they
  watch. Each output is restored before the next. Motors and electric heat are never driven, and safeties never overridden.
inputs:
  technician: {type: string, minLength: 1, description: Who is at the equipment}
  instruments: {type: string, required_unless: instrument, default: "", description: "The reference instruments, with their serial numbers"}
  instrument: {type: string, deprecated: true, default: "", description: The earlier name of instruments}
  calibrated: {type: string, format: date, description: "When they were last calibrated, as 2026-03-02"}
  equipment: {type: array, items: {type: string}, format: equipment, among: [plants, ahus, boxes], default: [], description: The equipment to check; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
  roles:
    type: array
    items: {type: string}
    format: role
    among: [zone_temp, zone_humidity, zone_co2, airflow, discharge_temp, duct_static, supply_temp, mixed_temp, return_temp, outdoor_temp,
      outdoor_humidity, hot_water_temp, chilled_water_temp, electric_heat_status, box_fan_status, fan_status, return_fan_status, smoke_alarm,
      freeze_alarm, high_static_alarm, filter_alarm, hot_water_pump_status, chilled_water_pump_status, damper_cmd, reheat_cmd,
      outdoor_damper_cmd, return_damper_cmd, relief_damper_cmd, cooling_valve_cmd, heating_valve_cmd]
    default: []
    description: The points to check, such as zone_temp; all if empty
  parallel: {type: integer, minimum: 1, default: 1, description: How much equipment is checked at once}
  disturb: {type: boolean, default: false, description: "Also have each sensor disturbed and each state changed over, to prove that it is the right one"}
  stroke_seconds: {type: number, minimum: 0, default: 90, description: "An actuator's travel time, where the site file gives none"}
  answer_minutes: {type: number, exclusiveMinimum: 0, default: 5, description: How long an output stays held for an answer}
  calibration_days: {type: number, minimum: 0, default: 365, description: How old a calibration may be}
  air_degF: {type: number, minimum: 0, default: 1, description: "Tolerance of a room or duct temperature, °F"}
  water_degF: {type: number, minimum: 0, default: 0.5, description: "Tolerance of a water temperature, °F"}
  humidity_points: {type: number, minimum: 0, default: 5, description: Tolerance of a humidity}
  co2_ppm: {type: number, minimum: 0, default: 75, description: Tolerance of a carbon dioxide reading}
  static_percent: {type: number, minimum: 0, default: 5, description: "Tolerance of a static pressure, %"}
  airflow_percent: {type: number, minimum: 0, default: 10, description: "Tolerance of an airflow, %"}
  position_points: {type: number, minimum: 0, default: 5, description: Tolerance of a position}
  limits: {type: object, additionalProperties: {type: number}, default: {}, description: "Other limits for the standard guards: min_mixed, min_supply, max_supply, min_zone, max_zone, static_percent, max_static"}
  waive: {type: array, items: {type: string}, format: role, default: [], description: "Guards to do without, by role, such as smoke_alarm"}
steps:
  - let:
      sensors: [zone_temp, zone_humidity, zone_co2, airflow, discharge_temp, duct_static, supply_temp, mixed_temp, return_temp,
        outdoor_temp, outdoor_humidity, hot_water_temp, chilled_water_temp]
      states: [electric_heat_status, box_fan_status, fan_status, return_fan_status, smoke_alarm, freeze_alarm, high_static_alarm,
        filter_alarm, hot_water_pump_status, chilled_water_pump_status]
      outputs: [damper_cmd, reheat_cmd, outdoor_damper_cmd, return_damper_cmd, relief_damper_cmd, cooling_valve_cmd, heating_valve_cmd]
      known: ${{ concat(vars.sensors, vars.states, vars.outputs) }}
      roles: '${{ len(inputs.roles) > 0 ? inputs.roles : vars.known }}'
  - name: Every role can be checked
    require: 'all(vars.roles, # in vars.known)'
    else: inconclusive
    finding: Nothing was checked, since the input roles takes only ${{ join(vars.known, ", ") }}
  - name: The instruments are in calibration
    require: (date(run.started) - date(inputs.calibrated)).Hours() / 24 <= inputs.calibration_days
    else: deferred
    finding: The instruments were last calibrated on ${{ inputs.calibrated }}, more than ${{ inputs.calibration_days }} days ago
  - id: scope
    use: parts/choose
    with:
      from: ${{ concat(site.plants, site.ahus, site.boxes) }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
      limits: ${{ inputs.limits }}
      waive: ${{ inputs.waive }}
      scales: true
      reads: ${{ vars.roles }}
      guards: [{role: electric_heat_status, max: 0, heat: electric}]

  - id: units
    for_each: steps.scope?.result.equipment ?? []
    as: unit
    key: unit.name
    parallel: ${{ inputs.parallel }}
    max_failures: all
    steps:
      - let:
          own: '${{ filter(vars.roles, # in site.equipment[unit.name].points) }}'
      - name: It has points to check
        require: len(vars.own) > 0
        else: skipped
        finding: The site file gives it none of the points to check

      - id: sensors
        for_each: 'filter(vars.own, # not in vars.outputs)'
        as: role
        steps:
          - let:
              what: ${{ unit.name }}, ${{ lower(site.roles[role].description) }}
              unit: ${{ unit.reads[role].unit ?? "" }}
              quantity: ${{ site.roles[role].quantity }}
              is_state: ${{ vars.quantity == "state" }}
          - id: polled
            use: parts/fresh
            with:
              points: ["${{ unit.reads[role] }}"]
          - name: The station keeps ${{ roleWords(role) }} fresh
            require: len(steps.polled.result.old) == 0
            else: inconclusive
            finding: The station polls the ${{ roleWords(role) }} seldom or never. ${{ steps.polled.result.remedy }}
          - id: reading
            if: not vars.is_state
            ask: "${{ vars.what }}: what does your instrument read, in ${{ vars.unit }}?"
            answer: {type: number}
            unit: ${{ vars.unit }}
            plausible: ${{ site.roles[role].plausible }}
            optional: true
          - id: state
            if: vars.is_state
            ask: "${{ vars.what }}: is that so now?"
            optional: true
          - name: The ${{ roleWords(role) }} was read in the field
            require: (steps.state.result ?? steps.reading.result ?? nil) != nil
            else: skipped
            finding: ${{ inputs.technician }} skipped the ${{ roleWords(role) }}, so it was not checked
          - id: seen
            use: parts/observe
            with:
              reads: ${{ unit.reads }}
              roles: ["${{ role }}"]
              seconds: 0
              every: '${{ vars.is_state ? 1 : 10 }}'
              window: 7
          - let:
              field: '${{ vars.is_state ? (steps.state.result ? 1 : 0) : steps.reading.result }}'
              degrees: '${{ role endsWith "water_temp" ? inputs.water_degF : inputs.air_degF }}'
              tolerance: >-
                ${{ round(vars.quantity == "temperature" ? convert(vars.degrees, "°F", vars.unit) - convert(0, "°F", vars.unit)
                : {state: 0, humidity: inputs.humidity_points, concentration: inputs.co2_ppm,
                pressure: abs(vars.field) * inputs.static_percent / 100, flow: abs(vars.field) * inputs.airflow_percent / 100}[vars.quantity], 2) }}
          - name: The station's ${{ roleWords(role) }} matches the field
            check: abs(steps.seen.result.values[role] - vars.field) <= vars.tolerance
            finding: >-
              The station shows the ${{ roleWords(role) }} as ${{ vars.is_state ? (steps.seen.result.values[role] == 1 ? "on" : "off")
              : string(round(steps.seen.result.values[role], 2)) + " " + vars.unit }}, but in the field it is
              ${{ vars.is_state ? (vars.field == 1 ? "on" : "off") : string(round(vars.field, 2)) + " " + vars.unit }}
            evidence:
              expected: '${{ vars.is_state ? "The same state" : "Within " + string(vars.tolerance) + " " + vars.unit }}'
              source: nmcp's default
              station: '${{ vars.is_state ? steps.seen.result.values[role] == 1 : string(steps.seen.result.values[role]) + " " + vars.unit }}'
              field: '${{ vars.is_state ? steps.state.result : string(round(vars.field, 2)) + " " + vars.unit }}'
              witnessed_by: ${{ inputs.technician }}
              cause: The sensor is out of calibration, or the point is wired or mapped to another one
              trade: Controls
          - id: proved
            if: inputs.disturb
            steps:
              - id: disturbed
                ask: >-
                  ${{ vars.what }}: ${{ vars.is_state ? "change it over at the device" : "disturb the sensor, and keep it so for a minute" }}.
                  Is that done?
              - name: The technician could disturb ${{ roleWords(role) }}
                require: steps.disturbed.result
                else: skipped
                finding: ${{ inputs.technician }} could not disturb the ${{ roleWords(role) }} sensor
              - id: moved
                use: parts/observe
                with:
                  reads: ${{ unit.reads }}
                  roles: ["${{ role }}"]
                  seconds: 60
                  window: 3
              - name: The station's ${{ roleWords(role) }} is that very sensor
                check: abs(steps.moved.result.values[role] - steps.seen.result.values[role]) > vars.tolerance
                finding: The station's ${{ roleWords(role) }} did not follow when the sensor was disturbed
                evidence:
                  expected: A change of more than ${{ vars.tolerance }} ${{ vars.unit }}
                  source: nmcp's default
                  before: ${{ steps.seen.result.values[role] }} ${{ vars.unit }}
                  after: ${{ steps.moved.result.values[role] }} ${{ vars.unit }}
                  witnessed_by: ${{ inputs.technician }}
                  cause: The point is wired or mapped to another sensor
                  trade: Controls
              - id: back
                ask: "${{ vars.what }}: put it back as it was, and reset anything that tripped. Is that done?"
              - name: The ${{ roleWords(role) }} is as it was found
                require: steps.back.result
                else: inconclusive
                finding: ${{ inputs.technician }} could not put the ${{ roleWords(role) }} sensor back, so nothing more was checked here
                ends: units

      - id: outputs
        for_each: 'filter(vars.own, # in vars.outputs)'
        as: role
        steps:
          - name: The ${{ roleWords(role) }} can be written
            require: role in unit.writable and (role != "damper_cmd" or unit.heat != "unknown" and unit.fan != "unknown")
            else: skipped
            finding: The ${{ roleWords(role) }} was not moved, since the site file does not make it writable, or does not give the box's heat and fan
          - id: safe
            ask: "${{ unit.name }}, ${{ lower(site.roles[role].description) }}: is it safe to move it to 0, 50 and 100%?"
          - name: The ${{ roleWords(role) }} is safe to move
            require: steps.safe.result
            else: skipped
            finding: ${{ inputs.technician }} said that the ${{ roleWords(role) }} is not safe to move
          - id: stroke
            guard:
              every: 30s
              steps:
                - id: guards
                  use: parts/guards
                  with:
                    guards: ${{ unit.guards }}
                - name: The guards can be read
                  require: steps.guards.result.unread == ""
                  else: inconclusive
                  finding: "A guard cannot be read: ${{ steps.guards.result.unread }}"
                  reason: ${{ steps.guards.result.unread }}
                - name: The conditions allow the test
                  require: steps.guards.result.tripped == ""
                  else: deferred
                  finding: "The conditions do not allow the test: ${{ steps.guards.result.tripped }}"
                  reason: ${{ steps.guards.result.tripped }}
            steps:
              - id: position
                for_each: [0, 50, 100]
                as: percent
                steps:
                  - id: move
                    call: nmcp.point.override
                    with:
                      ord: ${{ unit.writable[role] }}
                      value: ${{ fromPercent(percent, unit.ranges[role]) }}
                    temporary: stroke
                  - id: seen
                    use: parts/observe
                    with:
                      reads: ${{ unit.reads }}
                      roles: ["${{ role }}"]
                      held: ${{ fromPairs([[role, percent]]) }}
                      seconds: ${{ (unit.design?.stroke_seconds ?? inputs.stroke_seconds) + 30 }}
                      every: 30
                  - name: The ${{ roleWords(role) }} is in force
                    require: steps.seen.status == "done"
                    else: inconclusive
                    finding: The ${{ roleWords(role) }} was not seen to hold at ${{ percent }}%
                    ends: stroke
                  - id: opening
                    ask: "${{ unit.name }}, ${{ lower(site.roles[role].description) }}: how far open is it, in %?"
                    answer: {type: number}
                    plausible: {low: 0, high: 100}
                    unit: "%"
                    optional: true
                    timeout: ${{ inputs.answer_minutes }}m
                  - name: The ${{ roleWords(role) }} is witnessed
                    require: not steps.opening.timed_out
                    else: inconclusive
                    finding: Nobody answered within ${{ inputs.answer_minutes }} min, so there is only the software's read-back
                    ends: stroke
                  - name: The ${{ roleWords(role) }} was seen at ${{ percent }}%
                    require: (steps.opening.result ?? nil) != nil
                    else: skipped
                    finding: ${{ inputs.technician }} skipped the ${{ roleWords(role) }} at ${{ percent }}%, so it was not checked
                  - name: The ${{ roleWords(role) }} moves to ${{ percent }}%
                    check: abs(steps.opening.result - percent) <= inputs.position_points
                    finding: With the ${{ roleWords(role) }} at ${{ percent }}%, it was seen ${{ round(steps.opening.result) }}% open
                    evidence:
                      expected: Within ${{ inputs.position_points }} points
                      source: nmcp's default
                      station: ${{ steps.seen.result.values[role] }} %
                      field: ${{ round(steps.opening.result) }} %
                      witnessed_by: ${{ inputs.technician }}
                      cause: The actuator is stuck, reversed or loose on its shaft, or the point drives another one
                      trade: Controls

  - name: Every test ran to its end
    require: none(steps.units.items, .status == "failed")
    else: inconclusive
    finding: An error ended the test of ${{ steps.units.items | filter(.status == "failed") | map(.key) | join(", ") }}
outputs:
  conditions: >-
    ${{ merge(steps.scope?.result.conditions ?? {},
    {Technician: inputs.technician, Instruments: inputs.instruments + inputs.instrument, Calibrated: inputs.calibrated}) }}
