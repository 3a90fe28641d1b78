version: 1
name: trend-setup
description: >-
  See that each point's history collects, and list the history extensions to add in Workbench. It writes nothing, since a
  history that nMCP creates never collects and cannot be deleted.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [plants, ahus, zones], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler and its boxes}
  roles:
    type: array
    format: role
    items: {type: string}
    description: What to trend, where it is bound
    default: [zone_temp, airflow, airflow_sp, damper_cmd, reheat_cmd, discharge_temp, fan_status, fan_speed_cmd, duct_static, duct_static_sp,
      supply_temp, supply_temp_sp, mixed_temp, return_temp, outdoor_temp, outdoor_damper_cmd, cooling_valve_cmd, heating_valve_cmd]
  interval_minutes: {type: integer, minimum: 1, maximum: 60, default: 5, description: Between records}
  days: {type: integer, minimum: 1, default: 14, description: How much a new history should keep}
  min_coverage: {type: number, minimum: 0, maximum: 100, default: 95, description: "The share of the last 20 intervals that need a record, %"}
  on_change: {type: array, items: {type: string}, format: role, default: [], description: "Roles that are trended on change of value, and so may have gaps"}
steps:
  - name: Every role exists
    require: 'all(inputs.roles, # in site.roles)'
    else: inconclusive
    finding: >-
      Nothing was examined, since there is no role named ${{ join(filter(inputs.roles, # not in site.roles), " or ") }}
  - id: scope
    use: parts/narrow
    with:
      from: ${{ concat(site.plants, site.ahus, site.zones) }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - let:
      capacity: ${{ ceil(inputs.days * 24 * 60 / inputs.interval_minutes) }}
  - id: found
    for_each: steps.scope.result.equipment
    as: unit
    key: unit.name
    steps:
      - id: roles
        for_each: 'filter(uniq(inputs.roles), # in unit.points)'
        as: role
        steps:
          - id: recent
            if: role in unit.histories
            use: parts/recent-records
            with:
              id: ${{ unit.histories[role] }}
              minutes: '${{ role in inputs.on_change ? 7 * 24 * 60 : 20 * inputs.interval_minutes }}'
              interval_minutes: ${{ inputs.interval_minutes }}
              active: ${{ unit.active[role] ?? [] }}
          - let:
              has_history: ${{ role in unit.histories and not steps.recent.result.absent }}
              seen: ${{ steps.recent?.result }}
              collects: >-
                ${{ vars.has_history and vars.seen.records > 0
                and (role in inputs.on_change or vars.seen.age <= 2 and vars.seen.coverage >= inputs.min_coverage) }}
          # A history that records on change is silent while its value stays the same.
          - id: earlier
            if: vars.has_history and not vars.collects and vars.seen.error == "" and vars.seen.bad == 0
            use: parts/on-change
            with:
              id: ${{ unit.histories[role] }}
              steady: ${{ site.roles[role].direction != "sensor" or site.roles[role].quantity in ["state", "percent"] or role matches "_(sp|limit)$" }}
              active: ${{ unit.active[role] ?? [] }}
          - let:
              on_change: ${{ steps.earlier.result.on_change ?? false }}
              stands: ${{ vars.on_change and steps.earlier.result.stands }}
              # So few records do not tell a value that never changes from a trend that stopped.
              too_few: ${{ vars.stands and steps.earlier.result.records < 4 }}
          - name: Its ${{ roleWords(role) }} history collects
            if: vars.has_history
            check: vars.collects or vars.stands and not vars.too_few
            inconclusive: vars.seen.error != "" or vars.seen.records == 0 and vars.seen.bad > 0 or vars.too_few
            marginal: vars.seen.records > 0
            finding:
              fail: >-
                Its ${{ roleWords(role) }} history is not collecting${{ (", and its last record is from " + date(vars.seen.last ??
                steps.earlier.result.last).In(site.timezone ?? "UTC").Format("2 Jan 15:04 MST")) ?? "" }}
              marginal: >-
                Its ${{ roleWords(role) }} history ${{ vars.seen.age > 2 ? "has had no record since " + date(vars.seen.last).In(site.timezone ??
                "UTC").Format("2 Jan 15:04 MST") : "has records for only " + string(vars.seen.coverage) + "% of the recent intervals of " +
                string(inputs.interval_minutes) + " min" }}
              inconclusive: >-
                Its ${{ roleWords(role) }} history ${{ vars.seen.error != "" ? "could not be read" : vars.too_few ? "has too few records to show
                that it still collects" : "has only records that are bad or cannot be understood" }}
            evidence:
              expected: >-
                ${{ vars.on_change ? "A record on each change of value, with no silence longer than is usual for it"
                : "A good record within two intervals, and in " + string(inputs.min_coverage) + "% of intervals of " + string(inputs.interval_minutes) + " min" }}
              history: ${{ unit.histories[role] }}
              last_record: ${{ vars.seen.last ?? steps.earlier?.result?.last }}
              coverage_percent: '${{ vars.on_change ? nil : vars.seen.coverage }}'
              cause: >-
                ${{ vars.seen.error != "" ? vars.seen.error
                : vars.seen.bad > 0 ? string(vars.seen.bad) + " of its records have a bad status or cannot be understood"
                : vars.too_few ? "It has too few records to tell a value that never changes from a trend that stopped"
                : "Its extension is absent or disabled, or collects less often than was asked" }}
              action: >-
                ${{ vars.seen.bad > 0 ? "Run station-health on it, and compare its records with its entry in the site file"
                : "Look at its history extension in Workbench" }}
              trade: Controls
          - id: missing
            if: not vars.has_history
            steps:
              - id: point
                call: nmcp.component.read
                with:
                  ord: ${{ unit.points[role] }}
                on_error: continue
              - id: children
                call: nmcp.component.children
                with:
                  ord: ${{ unit.points[role] }}
                on_error: continue
              - name: Its ${{ roleWords(role) }} can be read
                require: steps.point.status == "done" and steps.children.status == "done"
                else: inconclusive
                finding: The station did not answer for its ${{ roleWords(role) }}, so it is not known whether that is trended
              - name: The site file names its ${{ roleWords(role) }} history
                require: none(steps.children.result.children, .type endsWith "HistoryExt")
                else: inconclusive
                finding: >-
                  Its ${{ roleWords(role) }} has a history extension, but no history in the site file. See that it is enabled, and discover the site
                  again
              - let:
                  kind: ${{ steps.point.result.type | trimSuffix("Point") | trimSuffix("Writable") }}
            outputs:
              equipment: ${{ unit.name }}
              role: ${{ role }}
              point: ${{ steps.point.result.displayName }}
              ord: ${{ unit.points[role] }}
              extension: '${{ vars.kind }}${{ role in inputs.on_change ? "Cov" : "Interval" }}'
              interval: '${{ role in inputs.on_change ? "on change" : string(inputs.interval_minutes) + " min" }}'
              capacity: ${{ vars.capacity }}
        outputs:
          missing: ${{ [steps.missing.result] ?? [] }}
      - let:
          missing: ${{ flatten(map(steps.roles.result, .missing)) }}
      - id: to_add
        for_each: vars.missing
        as: wanted
        key: wanted.role
        steps:
          - name: Its ${{ roleWords(wanted.role) }} has a history
            require: wanted not in vars.missing
            else: deferred
            finding: >-
              Its ${{ roleWords(wanted.role) }} is not trended. In Workbench, add the history extension ${{ wanted.extension }} to ${{ wanted.point
              }} (${{ wanted.interval }}, ${{ wanted.capacity }} records) and enable it. Then discover the site again
    outputs:
      missing: ${{ vars.missing }}
outputs:
  records_each: ${{ vars.capacity }}
  for_workbench: ${{ flatten(map(steps.found.result, .missing)) }}
