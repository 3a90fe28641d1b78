version: 1
name: parts/read
description: >-
  Read some points once. A position with a `range` is in percent, a state is 1 or 0, and an alarm is 0 only if it is known to be normal. A reading that is not understood, or
  that the station does not vouch for, has no value.
inputs:
  points:
    type: array
    description: "Each has a `role` to name it by, an `ord`, its `active` values if it is a state, `unpolled` as parts/fresh gives it, and `search` as parts/choose does"
steps:
  - let:
      polled: '${{ filter(inputs.points, #?.unpolled != true) }}'
      # A search shows a point just as a read does, so one call serves for the sensors in a folder.
      folders: >-
        ${{ len(vars.polled) < 2 ? [] : vars.polled | filter("search" not in # and (site.roles[.role].direction ?? "") == "sensor")
        | groupBy(.ord[:max(lastIndexOf(.ord, "/"), 0)]) | toPairs() | filter(len(#[1]) > 1) | map(({root: #[0], name: ""})) }}
  - id: searched
    for_each: 'concat(vars.folders, vars.polled | filter("search" in #) | map(.search))'
    as: search
    steps:
      - id: read
        call: nmcp.point.search
        with:
          root: ${{ search.root }}
          nameFilter: '${{ search.name == "" ? omit : search.name }}'
          limit: 100
        retry: {times: 0}
        on_error: continue
    outputs:
      found: ${{ (steps.read.result.points ?? []) | filter(.raw != "unavailable") | map([.ord, .raw]) | fromPairs() }}
  - let:
      found: '${{ reduce(steps.searched.result, merge(#acc, .found), {}) }}'
  # A search misses every writable, and whatever lies past its limit.
  - id: polled
    for_each: 'filter(vars.polled, .ord not in vars.found)'
    as: bound
    steps:
      - id: read
        call: nmcp.point.read
        with:
          ord: ${{ bound.ord }}
        on_error: continue
    outputs:
      point: ${{ bound }}
      raw: ${{ steps.read.result.raw ?? nil }}
  - id: unpolled
    for_each: 'filter(inputs.points, #?.unpolled == true)'
    as: bound
    parallel: 10
    steps:
      - id: read
        use: parts/afresh
        with:
          ord: ${{ bound.ord }}
    outputs:
      point: ${{ bound }}
      raw: ${{ steps.read.result.raw }}
  - let:
      readings: >-
        ${{ map(concat(vars.polled | filter(.ord in vars.found) | map(({point: #, raw: vars.found[.ord]})),
        steps.polled.result, steps.unpolled.result), ({role: .point.role, raw: .raw,
        value: (.point.role endsWith "_alarm" ? (isNormal(.raw, .point?.active ?? [true]) ? 0 : 1)
        : .point?.active != nil ? (isOn(.raw, .point.active) ? 1 : 0)
        : "range" in .point ? toPercent(number(.raw), .point.range) : number(.raw)) ?? nil})) }}
outputs:
  values: ${{ vars.readings | filter(.value != nil) | map([.role, .value]) | fromPairs() }}
  # What the station showed for each of the others.
  unread: ${{ vars.readings | filter(.value == nil) | map([.role, .raw ?? "no answer"]) | fromPairs() }}
