version: 1
name: read-points
description: >-
  Read the present value of some roles, such as every room's temperature, each in its point's unit. A position is in percent, and
  a state is 1 or 0. A reading that is down, stale, in fault or implausible is in `unread` and never in `rows`. On trend
  exports it gives the last good sample of their last two hours. It writes nothing.
inputs:
  roles: {type: array, items: {type: string}, format: role, minItems: 1, description: "What to read, such as zone_temp"}
  equipment: {type: array, items: {type: string}, format: equipment, default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
steps:
  - id: info
    call: nmcp.station.info
  - id: exported
    if: steps.info.result.hostId == "trend-exports"
    use: read-history
    with:
      roles: ${{ inputs.roles }}
      # Long enough to tell a frozen sensor.
      hours: 72
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: scope
    if: steps.exported.status == "skipped"
    use: parts/with-roles
    with:
      roles: ${{ inputs.roles }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: live
    if: steps.exported.status == "skipped"
    for_each: steps.scope.result.equipment
    as: each
    key: each.name
    parallel: 10
    steps:
      - id: bound
        use: parts/points
        with:
          equipment: ${{ each }}
          roles: ${{ each.roles }}
      - id: points
        for_each: steps.bound.result.points
        as: p
        key: p.label
        steps:
          - id: polled
            use: parts/fresh
            with:
              points: ${{ [p] }}
          - id: afresh
            if: len(steps.polled.result.on_request) > 0 and len(steps.polled.result.refused) == 0
            use: parts/afresh
            with:
              ord: ${{ p.ord }}
          - id: read
            call: nmcp.point.read
            with:
              ord: ${{ p.ord }}
            on_error: continue
          - let:
              raw: ${{ steps.read.result.raw ?? "" }}
              unit: '${{ p.range != nil ? "%" : unit(p.unit) ?? p.unit ?? (p.quantity == "percent" ? "%" : "") }}'
              value: >-
                ${{ (p.role endsWith "_alarm" ? (isNormal(vars.raw, p.active ?? [true]) ? 0 : 1)
                : p.active != nil ? (isOn(vars.raw, p.active) ? 1 : 0)
                : p.range != nil ? toPercent(number(vars.raw), p.range) : number(vars.raw)) ?? nil }}
              # A temperature with no unit is implausible only if it is so in both.
              judged: >-
                ${{ (not p.measured ? [] : map(vars.unit == "" and p.quantity == "temperature" ? ["°F", "°C"] : [vars.unit],
                convert(vars.value, #, p.plausible.unit))) ?? [] }}
              why: >-
                ${{ steps.read.status != "done" ? "It could not be read: " + steps.read.error
                : vars.value == nil ? "The station shows " + vars.raw + ", which is no good reading"
                : len(steps.polled.result.refused) > 0 ? "Nothing polls it, and the station will not read it on request"
                : len(vars.judged) > 0 and none(vars.judged, p.plausible.low <= # <= p.plausible.high)
                ? "It reads " + trim(string(vars.value) + " " + vars.unit) + ", which is implausible, so the sensor is dead or wrongly scaled"
                : "" }}
          - name: Its ${{ p.label }} has a reading that can be trusted
            if: vars.why != ""
            check: false
            inconclusive: true
            finding: Its ${{ p.label }} is left out. ${{ vars.why }}
            evidence:
              expected: A good, plausible reading
        outputs:
          rows: >-
            ${{ vars.why != "" ? [] : [{equipment: each.name, room: each.room, role: p.role, value: number(vars.value), unit: vars.unit,
            status: join(concat(p.active != nil ? [string(point(vars.raw).value)] : [], point(vars.raw).flags), ", ")}] }}
          unread: '${{ vars.why == "" ? [] : [{equipment: each.name, room: each.room, role: p.role, why: vars.why}] }}'
    outputs:
      points: ${{ steps.points.result }}
  - let:
      points: ${{ flatten(map(steps.live.result ?? [], .points)) }}
      exported: ${{ steps.exported.result.rows ?? [] }}
      # A sample that is older than this says nothing of the end of the exports.
      oldest_minutes: 120
outputs:
  rows: >-
    ${{ concat(flatten(map(vars.points, .rows)), vars.exported | filter(.last_minutes_ago <= vars.oldest_minutes)
    | map(({equipment: .equipment, room: .room, role: .role, value: .last, unit: .unit, status: "as of " + .last_at}))) }}
  unread: >-
    ${{ concat(flatten(map(vars.points, .unread)), steps.exported.result.unread ?? [], vars.exported | filter(.last_minutes_ago > vars.oldest_minutes)
    | map(({equipment: .equipment, room: .room, role: .role, why: "Its last good sample is from " + .last_at}))) }}
