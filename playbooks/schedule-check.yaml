version: 1
name: schedule-check
description: Compare the hours that each air handler really ran, from its history, with the hours intended. It writes nothing.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [ahus], default: [], description: Only these air handlers; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, default: [], description: Air handlers to leave out}
  ahu: {type: string, format: equipment, among: [ahus], default: "", description: Only this air handler}
  start: {type: string, format: time-of-day, default: "06:00", description: "When occupancy begins, in the site's time zone"}
  end: {type: string, format: time-of-day, default: "18:00", description: "When it ends, on the same day"}
  weekdays: {type: array, items: {enum: [Mon, Tue, Wed, Thu, Fri, Sat, Sun]}, default: [Mon, Tue, Wed, Thu, Fri], description: The occupied days}
  holidays: {type: array, items: {type: string, format: date}, default: [], description: "Days that are not, as 2026-12-25 or 25 Dec 2026"}
  days: {type: integer, minimum: 1, maximum: 60, default: 7, description: "How many whole days to review, up to the last midnight before until"}
  until:
    type: string
    format: date-or-time
    default: ""
    description: "When the period ends, as 9 March 2026 (the start of that day) or 2026-03-09 17:00, in the site's zone; if empty, now or the end of the trend files"
  tolerance_minutes: {type: number, minimum: 0, default: 15, description: How far a start or stop may be off}
  optimum_start_minutes: {type: number, minimum: 0, default: 120, description: How much earlier it may start}
  max_unoccupied: {type: number, minimum: 0, default: 40, description: "The share of unoccupied time that the fan may run, %"}
  max_static: {type: number, minimum: 0, default: 0.2, description: "The mean duct static when unoccupied, inches of water"}
  min_coverage: {type: number, minimum: 1, maximum: 100, default: 80, description: "The share of the period which needs data, %"}
  max_gap: {type: string, format: duration, default: 15m, description: A silence between two records that is always believed. Longer ones are judged by how each history records}
steps:
  - let:
      minutes: '${{ map([inputs.start, inputs.end], let hm = split(#, ":"); 60 * int(hm[0]) + int(hm[1])) }}'
  - name: The hours and the time zone are known
    require: '"timezone" in site and vars.minutes[0] < vars.minutes[1]'
    else: inconclusive
    finding: >-
      Nothing was examined, since ${{ "timezone" in site ? "occupancy would end at " + inputs.end + ", which is not after its start at " +
      inputs.start : "the site file gives no timezone" }}
  - id: scope
    use: parts/narrow
    with:
      from: ${{ site.ahus }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: period
    use: parts/period
    with:
      until: ${{ inputs.until }}
      days: ${{ inputs.days }}
  - let:
      start: ${{ vars.minutes[0] }}
      end: ${{ vars.minutes[1] }}
      slack: ${{ inputs.tolerance_minutes }}
      earliest: ${{ vars.start - inputs.optimum_start_minutes - vars.slack }}
      to: ${{ date(date(steps.period.result.to).In(site.timezone).Format("2006-01-02"), "2006-01-02", site.timezone) }}
      # Noon is the same day on either side of a change of the clocks.
      from: ${{ date((vars.to - (inputs.days - 0.5) * duration("1d")).In(site.timezone).Format("2006-01-02"), "2006-01-02", site.timezone) }}
  - id: info
    call: nmcp.station.info
    on_error: continue
  - id: ahus
    for_each: steps.scope.result.equipment
    as: unit
    key: unit.name
    steps:
      - id: links
        # Trend exports have no links.
        if: '"occupied_cmd" in unit.points and steps.info?.result?.hostId != "trend-exports"'
        call: nmcp.wiresheet.links
        with:
          componentOrd: ${{ unit.points.occupied_cmd }}
        on_error: continue
      # The schedule tools answer "unknown", so it is read as a component, which shows only its present output.
      - id: schedule
        if: '"schedule" in unit'
        call: nmcp.component.read
        with:
          ord: ${{ find(site.schedules, .name == unit.schedule).ord }}
        on_error: continue
      - name: Something drives its occupancy
        if: steps.links.status != "skipped"
        check: (steps.links.result.linkCount ?? 0) > 0
        inconclusive: (steps.links.result.linkCount ?? nil) == nil
        marginal: true
        finding:
          marginal: Nothing in the station is linked to its occupied command
          inconclusive: The station did not say whether anything is linked to its occupied command
        evidence:
          expected: A link into its occupied command
          schedule: ${{ unit.schedule }}
          now: ${{ steps.schedule.result.summary.out }}
          next_change: ${{ steps.schedule.result.summary.nextTime }}
          cause: >-
            ${{ (steps.links.result.linkCount ?? nil) == nil ? "The station did not give the links of its occupied command"
            : "It runs on a schedule in its controller, or on none" }}
      - id: present
        if: steps.links.status != "skipped" and steps.schedule.status != "skipped"
        steps:
          - id: polled
            use: parts/fresh
            with:
              points: [{role: occupied_cmd, ord: "${{ unit.points.occupied_cmd }}", active: "${{ unit.active.occupied_cmd }}"}]
          - id: command
            use: parts/read
            with:
              points: ${{ steps.polled.result.points }}
          - let:
              scheduled: ${{ isOn(steps.schedule.result.summary.out, concat(unit.active.occupied_cmd, [true])) ?? nil }}
          - name: Its occupancy follows its schedule now
            check: 'steps.command.result.values.occupied_cmd == (vars.scheduled ? 1 : 0)'
            # An optimum start or an after-hours request rightly runs it outside the schedule.
            inconclusive: not vars.scheduled
            marginal: true
            finding:
              marginal: It is unoccupied now, though its schedule ${{ unit.schedule }} says occupied
              inconclusive: >-
                ${{ vars.scheduled == nil or "occupied_cmd" not in steps.command.result.values ? "Its occupied command or its schedule gave no
                usable reading" : "It is occupied now, outside its schedule " + unit.schedule + ". That may be an optimum start or an after-hours
                request" }}
            evidence:
              expected: Occupied when the schedule ${{ unit.schedule }} is
              schedule: ${{ steps.schedule.result.summary.out }}
              occupied: ${{ steps.command.result.values.occupied_cmd == 1 }}
              cause: Something overrides its occupied command, or another schedule drives it
              trade: Controls
      - id: week
        record: outputs
        steps:
          - id: history
            use: parts/trends
            with:
              equipment: ${{ unit }}
              roles: [fan_status, fan_cmd, fan_speed_cmd, duct_static, occupied_cmd]
              from: ${{ vars.from }}
              to: ${{ vars.to }}
              max_gap: ${{ inputs.max_gap }}
          - id: fan
            use: parts/running
            with:
              rows: ${{ toRows(steps.history.result.values) }}
          - let:
              status: ${{ steps.history.result.values.fan_status ?? [] }}
              # Speed and static show a start or a stop up to one interval late, so the status stands for that long.
              lag: ${{ max(map(["fan_speed_cmd", "duct_static"], steps.history.result.intervals[#] ?? 0)) }}
              running: >-
                ${{ runs(map(steps.fan.result.running, # != (vars.status[#index] ?? #)))
                | map((.value and 5 * .count <= vars.lag ? vars.status : steps.fan.result.running)[.start:.start + .count]) | flatten() }}
              rows: >-
                ${{ toRows(merge(steps.history.result.values, {running: vars.running,
                at: map(0..(vars.to - vars.from) / duration("5m") - 1, vars.from.UnixMilli() + 300000 * #)}))
                | map(let at = fromUnixMilli(.at).In(site.timezone); merge(#, {day: at.Format("2006-01-02"), minute: 60 * at.Hour() + at.Minute(),
                workday: at.Format("Mon") in inputs.weekdays and at.Format("2006-01-02") not in inputs.holidays})) }}
              known: '${{ filter(vars.rows, "running" in #) }}'
              occupied: ${{ filter(vars.rows, .workday and vars.start <= .minute < vars.end) }}
              unoccupied: ${{ filter(vars.rows, not .workday or .minute < vars.earliest or .minute >= vars.end + vars.slack) }}
              empty: '${{ filter(vars.unoccupied, "running" in #) }}'
              statics: '${{ vars.unoccupied | filter("duct_static" in #) | map(.duct_static) }}'
              # The moments at which a late start and a late stop would show.
              edges: >-
                ${{ filter(vars.rows, .workday and (0 <= .minute - vars.start - vars.slack < 5 or 0 < .minute - vars.end - vars.slack <= 5)) }}
        outputs:
          coverage: ${{ floor(100 * len(vars.known) / len(vars.rows)) }}
          lack: ${{ steps.history.result.lacks.fan_status }}
          # The share of the time that matters to each check which has good records.
          known:
            edges: '${{ floor(100 * count(vars.edges, "running" in #) / max(1, len(vars.edges))) }}'
            occupied: '${{ floor(100 * count(vars.occupied, "running" in #) / max(1, len(vars.occupied))) }}'
            unoccupied: ${{ floor(100 * len(vars.empty) / max(1, len(vars.unoccupied))) }}
            static: ${{ floor(100 * len(vars.statics) / max(1, len(vars.unoccupied))) }}
            occupancy: '${{ floor(100 * count(vars.rows, "occupied_cmd" in #) / len(vars.rows)) }}'
          ever_empty: ${{ len(vars.unoccupied) > 0 }}
          unoccupied: '${{ round(mean(map(vars.empty, .running ? 100 : 0))) ?? nil }}'
          excess_hours: ${{ round(count(vars.empty, .running) / 12, 1) }}
          static: ${{ round(mean(vars.statics), 2) ?? nil }}
          states: '${{ vars.rows | filter("occupied_cmd" in #) | map(.occupied_cmd) | uniq() | len() }}'
          days: >-
            ${{ values(groupBy(vars.known, .day)) | map(let rows = #;
            let due = filter(rows, vars.start + vars.slack <= .minute < vars.end - vars.slack); let spells = runs(map(due, .running));
            let ran_once = count(spells, .value) == 1; {day: rows[0].day, ran_hours: round(count(rows, .running) / 12, 1),
            seen_hours: round(len(rows) / 12, 1), intended_hours: rows[0].workday ? round((vars.end - vars.start) / 60, 1) : 0,
            faults: not rows[0].workday ? [] : keys(fromPairs(filter(toPairs({
              "was off while occupied": not ran_once and any(due, not .running),
              "started late": ran_once and not first(spells).value,
              "stopped early": ran_once and not last(spells).value,
              "started early": any(rows, vars.earliest - 5 <= .minute < vars.earliest) and all(rows, .running or .minute < vars.earliest - 5 or .minute >= vars.start),
              "stopped late": any(rows, vars.end + vars.slack < .minute <= vars.end + vars.slack + 5)
                and all(rows, .running or .minute < vars.end or .minute > vars.end + vars.slack + 5)}), #[1])))}) }}
      - let:
          week: ${{ steps.week.result }}
          on_time_known: ${{ min(vars.week.known.edges, vars.week.known.occupied) }}
          off_days: ${{ vars.week.days | filter(len(.faults) > 0) | map(.day + " " + join(.faults, " and ")) }}
      - name: Its fan's history covers the period
        require: vars.week.coverage >= inputs.min_coverage
        else: inconclusive
        finding: >-
          Its hours were not judged, since good records of its fan cover only ${{ vars.week.coverage }}% of ${{ inputs.days }} days. ${{
          vars.week.lack.why }}. ${{ vars.week.lack.action }}
      - name: It starts and stops on time
        check: len(vars.off_days) == 0 and vars.on_time_known >= inputs.min_coverage
        inconclusive: len(vars.off_days) == 0
        finding:
          fail: >-
            It did not keep to ${{ inputs.start }}–${{ inputs.end }}. ${{ vars.week.days | filter(len(.faults) > 0) | groupBy(join(.faults, " and
            ")) | toPairs() | map("It " + #[0] + " on " + (len(#[1]) > 5 ? string(len(#[1])) + " days" : join(map(#[1], date(.day).Format("Mon 2
            Jan")), ", "))) | join(". ") }}
          inconclusive: >-
            Its starts and stops were not judged, since good records cover only ${{ vars.on_time_known }}% of them or of the occupied hours
        evidence:
          expected: >-
            ${{ inputs.start }} to ${{ inputs.end }} within ${{ vars.slack }} min, with up to ${{ inputs.optimum_start_minutes }} min of optimum start
          source: nmcp's default
          days: ${{ vars.off_days }}
          coverage_percent: ${{ vars.on_time_known }}
          cause: >-
            ${{ len(vars.off_days) > 0 or vars.on_time_known >= inputs.min_coverage
            ? "The schedule differs from the hours intended, or something overrides it"
            : "Too few of the occupied hours, or of the starts and stops, have good records" }}
          action: Compare its schedule with the hours intended, and run override-audit on it
          trade: Controls
      - name: The fan rests when the building is empty
        if: vars.week.ever_empty
        check: vars.week.known.unoccupied >= inputs.min_coverage and vars.week.unoccupied <= inputs.max_unoccupied
        inconclusive: vars.week.known.unoccupied < inputs.min_coverage
        finding:
          fail: The fan ran for ${{ vars.week.unoccupied }}% of the time that the building was empty, ${{ vars.week.excess_hours }} hours in all
          inconclusive: Good records of the fan cover only ${{ vars.week.known.unoccupied }}% of the time that the building was empty
        evidence:
          expected: It runs for at most ${{ inputs.max_unoccupied }}% of unoccupied time
          source: PNNL's re-tuning defaults, at second hand
          ran_percent: ${{ vars.week.unoccupied }}
          excess_hours: ${{ vars.week.excess_hours }}
          coverage_percent: ${{ vars.week.known.unoccupied }}
          cause: The fan is in hand, or a room keeps calling for it
          action: Look at the starter's hand switch, and run override-audit and zone-review
          trade: Controls
      - name: The duct is at rest when the building is empty
        if: vars.week.ever_empty and "duct_static" in unit.points
        check: vars.week.known.static >= inputs.min_coverage and vars.week.static <= inputs.max_static
        inconclusive: vars.week.known.static < inputs.min_coverage
        marginal: true
        finding:
          marginal: The duct static averaged ${{ vars.week.static }} inH2O while the building was empty
          inconclusive: Good records of the duct static cover only ${{ vars.week.known.static }}% of the time that the building was empty
        evidence:
          expected: A mean of at most ${{ inputs.max_static }} in.
          source: PNNL's re-tuning defaults, at second hand
          static: ${{ vars.week.static }} in.
          coverage_percent: ${{ vars.week.known.static }}
          cause: The fan runs while the building is empty, or the sensor has an offset
          action: Read the sensor with the fan off, and zero it
      - name: Its occupancy changes
        if: vars.week.ever_empty and "occupied_cmd" in unit.histories and any(vars.week.days, .intended_hours > 0)
        check: vars.week.states > 1
        inconclusive: vars.week.known.occupancy < inputs.min_coverage
        finding:
          fail: Its occupied command never changed in ${{ inputs.days }} days
          inconclusive: No change of its occupied command was seen, but good records cover only ${{ vars.week.known.occupancy }}% of the period
        evidence:
          expected: Both occupied and unoccupied at some time
          coverage_percent: ${{ vars.week.known.occupancy }}
          cause: Its schedule never changes, or its link is overridden
          action: Look at its schedule, and run override-audit on it
          trade: Controls
    outputs:
      pair: ${{ [unit.name, vars.week.days] }}
outputs:
  hours: ${{ fromPairs(map(steps.ahus.result, .pair)) }}
