version: 1
name: read-history
description: >-
  Sum up the recorded history of some roles, such as last night's lowest room temperature or how long a fan ran. It pages, keeps
  each point's unit, and gives times in the site's zone. A state is 1 or 0, so its mean is the share of the time that it was on.
  A history that is absent, empty, implausible or frozen is in `unread` and never in `rows`. It writes nothing.
inputs:
  roles: {type: array, items: {type: string}, format: role, minItems: 1, description: "What to read, such as zone_temp"}
  hours: {type: integer, minimum: 1, default: 24, description: How long the period is}
  until: {type: string, default: "", description: "When it ends, as 2026-03-09 17:00 in the site's zone; now if empty"}
  every_minutes: {type: integer, minimum: 0, multipleOf: 5, default: 0, description: "Also list `samples` this far apart, a multiple of 5; none if 0"}
  equipment: {type: array, items: {type: string}, format: equipment, default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
steps:
  - id: scope
    use: parts/with-roles
    with:
      roles: ${{ inputs.roles }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: period
    use: parts/period
    with:
      until: ${{ inputs.until }}
      days: 1
  - let:
      zone: ${{ site.timezone ?? "UTC" }}
      layout: Mon 2006-01-02 15:04
      to: ${{ steps.period.result.to }}
      from: ${{ date(vars.to) - inputs.hours * duration("1h") }}
      # The units that parts/trends gives its values in.
      usual: {temperature: °F, flow: cfm, pressure: inH2O, percent: "%"}
  - id: equipment
    for_each: steps.scope.result.equipment
    as: each
    key: each.name
    steps:
      - id: read
        record: outputs
        steps:
          - id: trends
            use: parts/trends
            with:
              equipment: ${{ each }}
              roles: ${{ each.roles }}
              from: ${{ vars.from }}
              to: ${{ vars.to }}
          - id: roles
            for_each: each.roles
            as: role
            steps:
              - let:
                  quantity: ${{ site.roles[role].quantity }}
                  own: ${{ unit(each.units[role]) ?? each.units[role] ?? "" }}
                  given: '${{ vars.quantity == "flow" and vars.own == "" ? "" : vars.usual[vars.quantity] ?? vars.own }}'
                  unit: '${{ vars.own == "" or vars.quantity == "percent" ? vars.given : vars.own }}'
                  values: >-
                    ${{ map(steps.trends.result.values[role] ?? [], # == nil ? nil : type(#) == "bool" ? (# == true ? 1 : 0)
                    : round(vars.unit == vars.given ? # : convert(#, vars.given, vars.unit), 2)) }}
                  known: '${{ filter(vars.values, # != nil) }}'
                  defect: ${{ find(steps.trends.result.sensors, .role == role and .defect != nil).defect ?? nil }}
                  lowest: ${{ min(vars.known) ?? nil }}
                  highest: ${{ max(vars.known) ?? nil }}
                  times: >-
                    ${{ len(vars.known) == 0 ? []
                    : [findIndex(vars.values, # == vars.lowest), findIndex(vars.values, # == vars.highest), findLastIndex(vars.values, # != nil)]
                    | map((date(vars.from) + # * duration("5m")).In(vars.zone).Format(vars.layout)) }}
            outputs:
              rows: >-
                ${{ len(vars.known) == 0 ? [] : [{equipment: each.name, room: each.room, role: role, unit: vars.unit,
                min: number(vars.lowest), min_at: vars.times[0], mean: round(mean(vars.known), 2), max: number(vars.highest), max_at: vars.times[1],
                last: number(last(vars.known)), last_at: vars.times[2], last_minutes_ago: 5 * (len(vars.values) - 1 - findLastIndex(vars.values, # != nil)),
                coverage_percent: floor(100 * len(vars.known) / len(vars.values))}] }}
              unread: >-
                ${{ len(vars.known) > 0 ? [] : [{equipment: each.name, room: each.room, role: role,
                why: string(vars.defect != nil ? "It read " + vars.defect.measured + ". " + vars.defect.cause : steps.trends.result.lacks[role].why)}] }}
              samples: >-
                ${{ inputs.every_minutes == 0 or len(vars.known) == 0 ? [] : filter(0..len(vars.values) - 1, (5 * #) % inputs.every_minutes == 0)
                | map(({equipment: each.name, role: role, at: (date(vars.from) + # * duration("5m")).In(vars.zone).Format(vars.layout), value: vars.values[#]})) }}
        outputs:
          roles: ${{ steps.roles.result }}
      - id: gaps
        for_each: flatten(map(steps.read.result.roles, .unread))
        as: gap
        key: gap.role
        steps:
          - name: Its ${{ roleWords(gap.role) }} has a history that can be trusted
            check: false
            inconclusive: true
            finding: Its ${{ roleWords(gap.role) }} is left out. ${{ gap.why }}
            evidence:
              expected: A history with good, plausible records
    outputs:
      roles: ${{ steps.read.result.roles }}
  - let:
      all: ${{ flatten(map(steps.equipment.result, .roles)) }}
outputs:
  period: ${{ [vars.from, vars.to] | map(date(#).In(vars.zone).Format(vars.layout + " MST")) | join(" to ") }}
  rows: ${{ flatten(map(vars.all, .rows)) }}
  unread: ${{ flatten(map(vars.all, .unread)) }}
  samples: ${{ flatten(map(vars.all, .samples)) }}
