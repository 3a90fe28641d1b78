version: 1
name: parts/trends
description: >-
  Read the histories of some roles as one value for every five minutes, in °F, cfm, inH2O and 0 to 100%, with true or false for a
  state and null for what is not known. A sensor that is implausible or frozen is a finding, and gives no values. Use it under
  `record: outputs`.
inputs:
  equipment: {type: object, description: An entry of the site file}
  roles: {type: array, items: {type: string}, description: The roles to read}
  from: {type: string, description: A time}
  to: {type: string, description: A time}
  max_gap: {type: string, default: 15m, description: A silence between two records that is always believed}
  flat_band: {type: number, default: 0.05, description: "A temperature that stays within this is flat, in °F"}
  flat_hours: {type: integer, default: 24, description: How long it may stay flat}
  running: {type: array, default: [], description: "For a box, whether its air handler ran in every five minutes"}
  plausible: {type: object, default: {}, description: "By role, a range as {low, high, unit} in place of the role's own"}
steps:
  - id: bound
    use: parts/points
    with:
      equipment: ${{ inputs.equipment }}
      roles: ${{ inputs.roles }}
  - id: read
    for_each: steps.bound.result.points
    as: p
    key: p.label
    record: outputs
    steps:
      - id: history
        if: p.history != nil
        use: parts/records
        with:
          id: ${{ p.history }}
          from: ${{ inputs.from }}
          to: ${{ inputs.to }}
          active: ${{ p.active ?? [] }}
      - let:
          numbers: '${{ p.active == nil ? filter(steps.history.result.history.values ?? [], # != nil) : [] }}'
    outputs:
      point: ${{ p }}
      error: ${{ steps.history.result.error ?? "" }}
      records: '${{ steps.history.result.history ?? parseHistory([]) }}'
      newest: ${{ last(steps.history.result.history.times) ?? 0 }}
      unread: ${{ steps.history.result.unread ?? nil }}
      numeric: ${{ len(vars.numbers) > 0 }}
      latest: ${{ last(vars.numbers) ?? nil }}
      low: ${{ min(vars.numbers) ?? 0 }}
      middle: ${{ median(vars.numbers) ?? 0 }}
      high: ${{ max(vars.numbers) ?? 0 }}
  - let:
      all: ${{ steps.read.result }}
      zone: ${{ site.timezone ?? "UTC" }}
      usual: {temperature: °F, flow: cfm, pressure: inH2O}
      # A point with no unit has that of the equipment's other points of its quantity.
      stated: ${{ vars.all | filter((unit(.point.unit) ?? "") != "") | map([.point.quantity, unit(.point.unit)]) | fromPairs() }}
      # Failing that, indoor air tells the scale, since 45 to 110 °F and 5 to 40 °C do not overlap.
      indoors: >-
        ${{ median(vars.all | filter(.point.quantity == "temperature" and not (.point.role matches "outdoor|water") and 5 <= .middle <= 110)
        | map(.middle)) ?? 42 }}
      degrees: '${{ vars.stated.temperature ?? (vars.indoors >= 45 ? "°F" : vars.indoors <= 40 ? "°C" : "") }}'
      top_pressure: ${{ max(0, vars.all | filter(.point.quantity == "pressure") | map(.high)) }}
      pressure: '${{ vars.degrees == "°F" and vars.top_pressure <= 10 ? "inH2O" : vars.top_pressure >= 25 ? "Pa" : "" }}'
      implied: '${{ merge({temperature: vars.degrees, pressure: vars.pressure, humidity: "%", concentration: "ppm"}, vars.stated) }}'
      all_fractions: ${{ let moving = filter(vars.all, .point.quantity == "percent" and .high > 0); len(moving) > 1 and all(moving, .high <= 1.05) }}
      heard: '${{ any(vars.all, .point.measured and .newest > 0) ? max(map(vars.all, .newest)) : nil }}'
  - id: each
    for_each: 0..len(vars.all) - 1
    as: index
    steps:
      - let:
          history: ${{ vars.all[index] }}
          p: ${{ vars.history.point }}
          given: '${{ vars.p.unit == nil ? vars.implied[vars.p.quantity] ?? "" : unit(vars.p.unit) ?? vars.p.unit }}'
          wanted: ${{ vars.usual[vars.p.quantity] ?? vars.given }}
          small: ${{ 0.02 < vars.history.high <= 1.05 }}
          # The values that mean 0% and 100%. A command that stays small may be nearly shut, a fraction or in volts.
          range: >-
            ${{ vars.p.quantity != "percent" ? nil
            : vars.p.range != nil ? vars.p.range
            : vars.p.unit == "fraction" ? {low: 0, high: 1}
            : vars.p.unit != nil and vars.given != "%" ? nil
            : vars.small and (vars.p.unit == nil or vars.all_fractions or vars.history.high == 1) ? {low: 0, high: 1}
            : vars.small and vars.history.high - vars.history.low > 0.02 ? nil
            : vars.p.unit == nil and 1.05 < vars.history.high <= 10.5 ? nil
            : {low: 0, high: 100} }}
          # Flows are only compared with each other, so they can do without a unit.
          line: >-
            ${{ vars.p.quantity == "percent"
            ? ({scale: 100 / (vars.range.high - vars.range.low), offset: -100 * vars.range.low / (vars.range.high - vars.range.low)} ?? nil)
            : vars.given == vars.wanted or vars.p.quantity == "flow" and vars.given == "" ? {scale: 1, offset: 0}
            : (let from = unit(vars.given); {scale: convert(1, from, vars.wanted) - convert(0, from, vars.wanted), offset: convert(0, from, vars.wanted)}) ?? nil }}
          trend: >-
            ${{ resample(vars.line == nil ? parseHistory([]) : vars.history.records, inputs.from, inputs.to, "5m",
            merge(vars.line ?? {}, {steady: not vars.p.measured, max_gap: inputs.max_gap, heard: vars.heard})) }}
          known: '${{ filter(vars.trend.values, # != nil) }}'
          stated_limits: ${{ inputs.plausible[vars.p.role] ?? vars.p.plausible }}
          limits: >-
            ${{ (let to = unit(vars.p.quantity == "percent" ? "%" : vars.given == "" ? "" : vars.wanted); let l = vars.stated_limits;
            {low: convert(l.low, unit(l.unit), to), high: convert(l.high, unit(l.unit), to), unit: to}) ?? nil }}
          # A sensor that failed long ago and is logged on change has only its old records to go by.
          readings: '${{ len(vars.known) > 0 or vars.trend.last == nil ? vars.known : [vars.history.latest * vars.line.scale + vars.line.offset] ?? [] }}'
          outside: '${{ vars.limits == nil ? [] : filter(vars.readings, # < vars.limits.low or # > vars.limits.high) }}'
          # A moment out of range is a gap. An hour of it is a defect.
          implausible: ${{ vars.p.measured and len(vars.outside) > 0 and len(vars.outside) >= min(12, len(vars.readings)) }}
          flat: '${{ longestFlat(vars.p.measured and vars.p.quantity == "temperature" ? vars.trend.values : [], inputs.flat_band) }}'
          # A sensor that moves in steps of half a degree can rightly hold one reading three times as long.
          frozen: >-
            ${{ vars.flat.count >= 12 * inputs.flat_hours and (vars.flat.count >= 36 * inputs.flat_hours
            or (min(diffs(vars.known) | map(abs(#)) | filter(# > 0)) ?? 0) < 0.5) }}
          coverage: ${{ floor(100 * max(0, len(vars.known) - len(vars.outside)) / len(vars.trend.values)) }}
    outputs:
      role: ${{ vars.p.role }}
      measured: ${{ vars.p.measured }}
      interval: ${{ vars.trend.interval_minutes ?? 0 }}
      faulty: ${{ vars.implausible or vars.frozen }}
      values: >-
        ${{ vars.implausible or vars.frozen ? map(vars.trend.values, nil)
        : len(vars.outside) == 0 ? vars.trend.values
        : map(vars.trend.values, (vars.limits.low <= # <= vars.limits.high ? # : nil) ?? nil) }}
      command: '${{ vars.p.quantity == "percent" and vars.line != nil and vars.history.numeric ? {role: vars.p.role, history: vars.history.records, line: vars.line} : nil }}'
      lack: >-
        ${{ vars.p.history == nil
        ? {why: "Its " + vars.p.label + " has no history", action: "Add the history extension that trend-setup lists, or export that trend too"}
        : vars.history.error != ""
        ? {why: "The history of its " + vars.p.label + " could not be read: " + vars.history.error, action: "Run trend-setup on it"}
        : vars.history.newest == 0
        ? {why: "The history of its " + vars.p.label + " has no records", action: "See that the trend runs, or set the input until to a time that it covers"}
        : vars.line == nil and vars.history.numeric and vars.p.quantity == "percent"
        ? {why: "Its " + vars.p.label + " needs a range in the site file, since a top value of " + string(round(vars.history.high, 2)) + " does not show its scale",
          action: "Give the point a range in the site file, such as [0, 1], [0, 10] or [0, 100]"}
        : vars.line == nil and vars.history.numeric
        ? {why: "The unit of its " + vars.p.label + " is not known", action: "Give the point a unit in the site file"}
        : vars.history.unread != nil or vars.trend.last == nil
        ? {why: "Records of its " + vars.p.label + " are bad or not understood, such as " + toJSON(vars.history.unread),
          action: vars.p.active != nil and (point(vars.history.unread).good ?? true)
          ? "See that the site file's active values for its " + vars.p.label + " name the state that means on" : "Run station-health on it"}
        : 5 * len(vars.outside) > len(vars.readings)
        ? {why: "Its " + vars.p.label + " is implausible: " + string(round(vars.outside[0], 1)) + " " + vars.limits.unit + " is outside "
          + string(round(vars.limits.low, 1)) + " to " + string(round(vars.limits.high, 1)),
          action: "Correct the value, or the point or unit that the site file gives for it"}
        : {why: "The history of its " + vars.p.label + " covers " + string(vars.coverage) + "% of the period, and its last good record is from "
          + fromUnixMilli(vars.trend.last).In(vars.zone).Format("2 Jan 2006 15:04 MST"),
          action: "See that the trend runs and keeps enough records, or set the inputs until and days to a period that it covers"} }}
      sensor:
        role: ${{ vars.p.role }}
        label: ${{ vars.p.label }}
        coverage: ${{ vars.coverage }}
        bounded: ${{ vars.limits != nil }}
        expected: >-
          ${{ [("From " + string(round(vars.limits.low, 1)) + " to " + string(round(vars.limits.high, 1)) + " " + vars.limits.unit) ?? "Good records",
          vars.p.quantity == "temperature" ? ", and never flat for " + string(inputs.flat_hours) + " hours"
          : vars.p.role in ["duct_static", "airflow"] ? ", and never flat for " + string(inputs.flat_hours) + " hours while what drives it changes" : ""] | join("") }}
        defect: >-
          ${{ vars.implausible
          ? {says: "gave an implausible", measured: string(round(median(vars.outside), 1)) + " " + vars.limits.unit
            + (len(vars.known) == 0 ? " in its last record" : " for " + string(round(len(vars.outside) / 12, 1)) + " hours"),
            cause: "The sensor is open, shorted or not installed, or its scale or unit is wrong",
            action: "Check the sensor and its wiring. If none is installed, unbind the role in the site file"}
          : vars.frozen
          ? {says: "was stuck at", measured: string(round(vars.trend.values[vars.flat.start], 1)) + " °F for " + string(round(vars.flat.count / 12, 1)) + " hours from "
            + (date(inputs.from) + vars.flat.start * duration("5m")).In(vars.zone).Format("Mon 2 Jan 15:04 MST"),
            cause: "The sensor has failed or is overridden, or the station no longer gets its value",
            action: "Warm the sensor by hand and watch its reading; override-audit finds an override"}
          : nil }}
  - let:
      # Of several points in a role, any that is on counts, and the highest command.
      drivers: >-
        ${{ steps.each.result | filter(not .measured) | groupBy(.role) | toPairs() | map(let points = #[1]; [#[0], len(points) == 1 ? points[0].values
        : map(0..len(points[0].values) - 1, let i = #; let all_values = map(points, .values[i]); let seen = filter(all_values, # != nil);
          any(seen, # == true) ? true
          : len(seen) < len(points) ? nil
          : type(seen[0]) == "bool" ? false : max(seen))]) | fromPairs() }}
  - id: driven
    for_each: 'filter(0..len(vars.all) - 1, vars.all[#].point.role in ["duct_static", "airflow"])'
    as: index
    steps:
      - id: sensor
        use: parts/unresponsive
        with:
          role: ${{ steps.each.result[index].role }}
          values: ${{ steps.each.result[index].values }}
          drivers: ${{ vars.drivers }}
          running: ${{ inputs.running }}
          from: ${{ inputs.from }}
          flat_hours: ${{ inputs.flat_hours }}
    outputs:
      index: ${{ index }}
      defect: ${{ steps.sensor.result.defect }}
  - let:
      points: >-
        ${{ map(steps.each.result, let i = #index; let defect = find(steps.driven.result, .index == i)?.defect; defect == nil ? #
        : merge(#, {faulty: true, values: map(.values, nil), sensor: merge(.sensor, {defect: defect})})) }}
      by_role: ${{ groupBy(vars.points, .role) }}
outputs:
  # Several sensors in a role give their mean.
  values: >-
    ${{ toPairs(vars.by_role) | map(let points = #[1]; [#[0], vars.drivers[#[0]] ?? (len(points) == 1 ? points[0].values
    : map(0..len(points[0].values) - 1, let i = #; mean(points | map(.values[i]) | filter(# != nil)) ?? nil))]) | fromPairs() }}
  # By role, the minutes between its records, or 0 if it records on change.
  intervals: ${{ toPairs(vars.by_role) | map([#[0], max(map(#[1], .interval))]) | fromPairs() }}
  # The commands' own records, for a check of hunting.
  commands: '${{ steps.each.result | map(.command) | filter(# != nil) }}'
  sensors: '${{ vars.points | filter(.measured) | map(merge(.sensor, {lack: .lack})) }}'
  # By role, why a rule would lack it.
  lacks: >-
    ${{ inputs.roles | map(let points = vars.by_role[#] ?? []; let words = steps.bound.result.words[#];
    [#, len(points) == 0 ? {why: "The site file binds no " + words, action: "Bind " + (#) + " in the site file, if the equipment has it"}
    : all(points, .faulty) ? {why: "Its " + words + " sensor is faulty", faulty: true}
    : sortBy(points, .sensor.coverage)[0].lack]) | fromPairs() }}
