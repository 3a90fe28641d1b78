version: 1
name: parts/unresponsive
description: >-
  Say whether a duct static or airflow sensor held one reading while what drives it changed. Either may rightly be flat for days,
  at rest or under good control, so being flat is not enough.
inputs:
  role: {enum: [duct_static, airflow], description: The sensor's role}
  values: {type: array, description: "Its reading for every five minutes, or null"}
  drivers: {type: object, description: "By role, the same for the equipment's commands, states and setpoints"}
  running: {type: array, description: "For a box, the same for whether its air handler ran"}
  from: {type: string, description: The time of the first value}
  flat_hours: {type: integer, description: How long a reading must be held}
steps:
  - let:
      is_static: ${{ inputs.role == "duct_static" }}
      setpoints: ${{ inputs.drivers[inputs.role + "_sp"] ?? [] }}
      # A reading up to this is that of still air. A box that stays there is starved, which is another finding.
      still: '${{ vars.is_static ? 0.1 : max(0, filter(concat(vars.setpoints, inputs.values), # != nil)) / 4 }}'
      # A dead pressure sensor still has some noise.
      flat: >-
        ${{ concat(filter(runs(inputs.values), .value != nil), vars.is_static ? [longestFlat(inputs.values, 0.05)] : [])
        | filter(.count >= 12 * inputs.flat_hours) }}
      rows: '${{ len(vars.flat) == 0 ? [] : toRows(merge(inputs.drivers, {reading: inputs.values, setpoint: vars.setpoints, air: inputs.running})) }}'
      # The fan is on or off only where all of its points agree, since any one of them can stick.
      fan: >-
        ${{ map(vars.rows, let signs = uniq(filter(vars.is_static ? [#?.fan_status, #?.fan_cmd, (.fan_speed_cmd > 1) ?? nil] : [#?.air], # != nil));
        len(signs) == 1 ? signs[0] : nil) }}
      # Each sign must last an hour, which is 12 rows.
      stretches: >-
        ${{ map(vars.flat, let rows = vars.rows[.start:.start + .count]; let fan = vars.fan[.start:.start + .count];
        let reading = rows[0].reading; let driven = filter(rows, fan[#index] != false);
        let setpoints = driven | map(#?.setpoint) | filter(# != nil);
        merge(#, {reading: reading, though:
        reading <= vars.still ? (vars.is_static and count(rows, fan[#index] == true and (#?.fan_speed_cmd ?? 100) > 30) >= 12 ? "the fan ran" : nil)
        : count(fan, # == true) >= 12 and count(fan, # == false) >= 12 ? "the fan started or stopped"
        : "value" not in # ? nil
        : len(setpoints) >= 24 and sort(setpoints)[-12] - sort(setpoints)[11] > reading / 4 ? "its setpoint changed"
        : count(driven, (.damper_cmd <= 5) ?? false) >= 12 and count(driven, (.damper_cmd >= 30) ?? false) >= 12 ? "the damper opened and shut"
        : nil})) }}
      worst: ${{ first(vars.stretches | filter(.though != nil) | sortBy(.count, "desc")) ?? nil }}
outputs:
  defect: >-
    ${{ vars.worst == nil ? nil : {
    says: "was stuck at",
    measured: string(round(vars.worst.reading, 2)) + (vars.is_static ? " in." : "") + " for " + string(round(vars.worst.count / 12, 1)) + " hours from "
      + (date(inputs.from) + vars.worst.start * duration("5m")).In(site.timezone ?? "UTC").Format("Mon 2 Jan 15:04 MST") + ", though " + vars.worst.though,
    cause: vars.worst.reading <= vars.still ? "The sensor has failed or lost its tube, or the fan turns and moves no air"
      : "The sensor has failed or is overridden, or the station no longer gets its value",
    action: "Look at the sensor's tubes, and compare it with a gauge while the fan runs; override-audit finds an override"} }}
