version: 1
name: override-audit
description: >-
  Find emergency and operator overrides, leftover writes and hand switches. It writes nothing, and needs no site file.
  An override made in a field controller may not show in the station.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus, devices], default: "", description: Only this air handler and its boxes}
  roots: {type: array, items: {type: string}, format: folder, default: [], description: "Folders to search, such as Drivers/BacnetNetwork; if empty, the site file's roots or Drivers, Config and Services"}
  write_levels:
    {type: array, items: {type: integer, minimum: 2, maximum: 16, not: {const: 8}}, default: [10], description: Levels at which a value with no link behind it is a leftover}
  sanctioned:
    description: Operator overrides that are meant to be there, as a CSV or XLSX file
    format: table
    default: []
    items:
      required: [equipment, point, reason]
      properties:
        equipment: {type: string, examples: [tag, device, box]}
        point: {type: string, examples: [point name]}
        reason: {type: string, examples: [why, notes]}
        until: {type: string, format: date, examples: [expiry, expires]}
steps:
  - id: survey
    use: parts/survey
    with:
      roots: ${{ inputs.roots }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  # One scan serves for read-only points. It cannot see the writable ones.
  - id: scans
    for_each: uniq(steps.survey.result.roots)
    as: root
    record: outputs
    steps:
      - id: scan
        call: nmcp.fault.scan
        with:
          root: ${{ root }}
        on_error: continue
    outputs:
      flagged: ${{ steps.scan.result.overriddenPoints ?? [] }}
      stale: ${{ steps.scan.result.stalePoints ?? [] }}
      blind: '${{ (steps.scan.truncated ?? true) or steps.scan.status != "done" ? [root] : [] }}'
  - id: equipment
    for_each: steps.survey.result.equipment
    as: each
    key: each.name
    steps:
      - id: read
        record: outputs
        steps:
          - id: points
            for_each: filter(each.things, .type endsWith "Writable")
            as: p
            key: p.ord
            max_failures: all
            steps:
              - id: point
                call: nmcp.component.read
                with:
                  ord: ${{ p.ord }}
              - let:
                  slots: ${{ steps.point.result.summary }}
                  levels: ${{ filter(1..16, point(vars.slots["in" + string(#)]).value != nil) }}
              - id: written
                for_each: 'filter(vars.levels, # in inputs.write_levels)'
                as: level
                steps:
                  - id: into
                    use: parts/linked
                    with:
                      ord: ${{ p.ord }}
                      slot: in${{ level }}
                outputs:
                  stray: '${{ steps.into.result.links == 0 ? [level] : [] }}'
            outputs:
              down: ${{ "down" in point(vars.slots.out).flags }}
              held: >-
                ${{ concat(filter(vars.levels, # in [1, 8]), flatten(map(steps.written.result, .stray)))
                | map(let level = #; let next = find(vars.levels, # > level); {
                  point: p.displayName, ord: p.ord, level: level, value: point(vars.slots["in" + string(level)]).value,
                  unit: (let given = facets(vars.slots.facets).units; unit(given) ?? given) ?? "",
                  expires: level != 8 or vars.slots?.overrideExpiration == "null" ? "never" : vars.slots.overrideExpiration ?? "unknown",
                  after_release: next != nil ? "level " + string(next)
                    : point(vars.slots.fallback).value != nil ? "the fallback" : "the controller"}) }}
        outputs:
          held: ${{ flatten(map(steps.points.result, .held)) }}
          down: ${{ any(steps.points.result, .down) }}
          unread: ${{ steps.points.items | filter(.status != "done") | map(.key) }}
      - for_each: steps.read.result.held
        as: hold
        key: hold.ord + " @ " + string(hold.level)
        steps:
          - let:
              sanction: >-
                ${{ find(inputs.sanctioned, hold.level == 8 and nameKey(.equipment) == nameKey(each.name) and nameKey(.point) == nameKey(hold.point)
                and (#?.until ?? "9999") >= now(site.timezone ?? "UTC").Format("2006-01-02")) }}
              held_at: '${{ type(hold.value) == "bool" ? (hold.value ? "on" : "off") : string(hold.value) + (hold.unit in ["", "%"] ? "" : " ") + hold.unit }}'
          - name: >-
              ${{ {"1": "No point has an emergency override", "8": "Every operator override is sanctioned"}[string(hold.level)]
              ?? "No point has a leftover write" }}
            check: vars.sanction != nil
            marginal: hold.level not in [1, 8]
            finding: >-
              ${{ hold.point }} is held at ${{ vars.held_at }} by ${{ hold.level == 1 ? "an emergency override (level 1)"
              : hold.level == 8 ? "an operator override (level 8) that is not sanctioned" + (hold.expires == "never" ? " and never expires" : "")
              : "a leftover write at level " + string(hold.level) + ", with no link behind it" }}
            evidence:
              expected: Level ${{ hold.level }} is empty${{ {"1":"", "8":", or its override is sanctioned"}[string(hold.level)] ?? ", or linked" }}
              severity: ${{ {"1":"critical", "8":"major"}[string(hold.level)] ?? "minor" }}
              point: ${{ hold.point }}
              ord: ${{ hold.ord }}
              level: ${{ hold.level }}
              value: ${{ hold.value }}
              expires: ${{ hold.expires }}
              after_release: ${{ hold.after_release }}
              sanctioned: ${{ vars.sanction.reason }}
              trade: Controls
              action: >-
                ${{ hold.level == 1 ? "Find out why it was set, and release it at the station once that is safe"
                : hold.level == 8 ? "Release the override, or list it as sanctioned with its reason"
                : "Release level " + string(hold.level) + ", or set the value where it is meant to be kept" }}
      - let:
          own: ${{ groupBy(each.things, .ord) }}
      # A point that nothing polls shows no hand switch until it is read.
      - id: stale
        for_each: 'steps.read.result.down ? [] : steps.scans.result | map(.stale) | flatten() | filter(.ord in vars.own) | uniq()'
        as: p
        key: p.ord
        parallel: 10
        steps:
          - id: afresh
            use: parts/afresh
            with:
              ord: ${{ p.ord }}
        outputs:
          displayName: ${{ p.displayName }}
          in_hand: ${{ ("overridden" in point(steps.afresh.result.raw).flags) ?? nil }}
          good: ${{ point(steps.afresh.result.raw).good ?? false }}
      - let:
          in_hand: >-
            ${{ concat(steps.scans.result | map(.flagged) | flatten() | filter(.ord in vars.own), filter(steps.stale.result, .in_hand == true))
            | map(.displayName) | uniq() }}
          unread: ${{ steps.stale.result | filter(not .good) | map(.displayName) }}
          blind: '${{ steps.scans.result | map(.blind) | flatten() | filter(let root = #; any(each.things, .ord startsWith root)) }}'
      - name: Its controller answers
        if: steps.read.result.down
        check: not steps.read.result.down
        inconclusive: true
        finding:
          inconclusive: Its controller is down, so a hand switch or an override in it would not show
        evidence:
          expected: No down flag
          cause: The controller or its trunk is down, so a hand switch would not show
          trade: Controls
          action: Check the controller's power, address and wiring, and run this again
      - name: No read-only point is overridden
        if: not steps.read.result.down or len(vars.in_hand) > 0
        check: len(vars.in_hand) + len(vars.blind) + len(vars.unread) == 0
        inconclusive: len(vars.in_hand) == 0
        marginal: true
        finding:
          marginal: >-
            ${{ join(vars.in_hand, ", ") }} ${{ len(vars.in_hand) == 1 ? "is" : "are" }} overridden at a hand switch or in the controller
          inconclusive: >-
            A hand switch would not show, since ${{ len(vars.unread) > 0 ? join(vars.unread, ", ") + " could not be read" : "the station's scan for
            overrides failed or was cut short" }}
        evidence:
          expected: No overridden flag
          cause: A hand switch, or an override in the controller
          points: ${{ vars.in_hand }}
          unread: ${{ vars.unread }}
          trade: Controls
          action: '${{ len(vars.in_hand) > 0 ? "Put the switch back to auto, or release the override in the controller" : "Look at its points in Workbench" }}'
      - name: '${{ len(steps.read.result.held) == 0 ? "No" : "No other" }} writable point is held'
        check: each.complete and len(steps.read.result.unread) == 0
        inconclusive: true
        finding:
          inconclusive: >-
            An override could have been missed, since ${{ len(steps.read.result.unread) > 0 ? join(map(steps.read.result.unread,
            slotUnescape(last(split(#, "/")))), ", ") + " could not be read" : "the search did not find all of its points" }}
        evidence:
          expected: Every point is found and read
          points_examined: ${{ len(each.things) - len(steps.read.result.unread) }}
          unread: ${{ steps.read.result.unread }}
          trade: Controls
          action: Look at its writable points in Workbench
    outputs:
      held: '${{ map(steps.read.result.held, merge({equipment: each.name}, #)) }}'
outputs:
  overrides: ${{ flatten(map(steps.equipment.result, .held)) }}
  points: ${{ sum(steps.survey.result.equipment, len(.things)) }}
