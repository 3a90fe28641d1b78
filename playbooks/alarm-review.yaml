version: 1
name: alarm-review
description: >-
  Rank alarm sources, and flag nuisances and neglect. It writes nothing, unless asked to acknowledge, which cannot be undone and
  never covers life safety. It needs no site file.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus, devices], default: "", description: Only this air handler and its boxes}
  days: {type: number, exclusiveMinimum: 0, default: 7, description: How far back to count}
  classes: {type: array, items: {type: string}, default: [], description: Only these alarm classes; all if empty}
  nuisance_per_day: {type: integer, minimum: 1, default: 10, description: More than this from one source in a day is a nuisance}
  neglected_hours: {type: number, minimum: 0, default: 24, description: How long an alarm may wait for acknowledgement}
  acknowledge: {type: string, default: "", description: "Acknowledge the sources whose name or message has this text, such as filter"}
  note: {type: string, default: Acknowledged with nmcp, description: Stored with each acknowledgement}
  protected: {type: string, default: "life|safety|fire|smoke|freez|emergency|gas", description: "A regular expression for classes, names and messages that are never acknowledged"}
steps:
  - id: all
    call: nmcp.alarm.query
  - id: waiting
    call: nmcp.alarm.active
  # A class that has had no alarm is known only to the alarm service.
  - id: defined
    if: len(inputs.classes) > 0
    call: nmcp.component.search
    with: {root: "station:|slot:/Services", typeFilter: AlarmClass, limit: 500}
    on_error: continue
  - let:
      classes: ${{ map(inputs.classes, nameKey(#)) }}
      known: >-
        ${{ concat(map(concat(steps.all.result.alarms, steps.waiting.result.alarms), .alarmClass),
        map(steps.defined?.result.components ?? [], slotUnescape(last(split(.ord, "/"))))) | uniq() | sort() }}
      unknown: ${{ filter(inputs.classes, nameKey(#) not in map(vars.known, nameKey(#))) }}
  - name: The station has the chosen alarm classes
    require: len(vars.unknown) == 0
    else: inconclusive
    finding: >-
      Nothing was reviewed, since the station shows no alarm class ${{ join(vars.unknown, " or ") }}${{
      len(vars.known) == 0 ? "" : ". Choose from " + join(vars.known, ", ") }}
  - let:
      cut_short: ${{ steps.all.truncated or steps.waiting.truncated }}
      since: ${{ (now() - inputs.days * duration("1d")).UnixMilli() }}
      safeties: '${{ map(site.ahus ?? [], [.points?.smoke_alarm, .points?.freeze_alarm, .points?.high_static_alarm]) | flatten() | filter((#) != nil) }}'
      sources: >-
        ${{ uniq(concat(steps.all.result.alarms, steps.waiting.result.alarms)) | groupBy(.source) | values()
        | map(({source: #[0].source, ord: "station:|" + last(split(#[0].source, "station:|")), alarms: #}))
        | filter(len(inputs.classes) == 0 or any(.alarms, nameKey(.alarmClass) in vars.classes)) }}
  - name: The station listed every alarm
    check: not vars.cut_short
    inconclusive: true
    finding:
      inconclusive: The station cut its list of alarms short at ${{ steps.all.result.count }} records, so the counts are too low
    evidence:
      expected: Fewer records than nMCP's limit, which has no paging and drops the rest unseen
      records: ${{ steps.all.result.count }}
  - id: points
    for_each: vars.sources
    as: from
    key: from.source
    steps:
      - id: source
        call: nmcp.component.read
        with:
          ord: ${{ from.ord }}
        on_error: continue
      - let:
          # A source is usually an alarm extension, whose parent is the point. Of one that cannot be read, only the name tells.
          extension: ${{ (steps.source.result.type ?? from.ord) endsWith "Ext" }}
          ord: '${{ vars.extension ? from.ord[:lastIndexOf(from.ord, "/")] : from.ord }}'
      - id: parent
        if: vars.extension
        call: nmcp.point.read
        with:
          ord: ${{ vars.ord }}
        on_error: continue
      - let:
          raw: '${{ (vars.extension ? steps.parent.result.raw : steps.source.result.summary.out) ?? "" }}'
    outputs:
      ord: ${{ vars.ord }}
      extension: '${{ vars.extension ? slotUnescape(last(split(from.ord, "/"))) : "" }}'
      now: '${{ (point(vars.raw).good ? vars.raw : "unread (" + join(point(vars.raw).flags, ", ") + ")") ?? "unread" }}'
  - id: owners
    use: parts/owners
    with:
      things: '${{ map(vars.sources, merge(#, steps.points.result[#index])) }}'
  - id: scope
    if: len(steps.owners.result.equipment) > 0
    use: parts/narrow
    with:
      from: ${{ steps.owners.result.equipment }}
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
  - id: equipment
    for_each: steps.scope?.result.equipment ?? []
    as: each
    key: each.name
    steps:
      - id: sources
        for_each: each.things
        as: from
        key: from.source
        steps:
          - let:
              name: '${{ slotUnescape(from.ord contains "/points/" ? last(split(from.ord, "/points/")) : last(split(from.ord, "/"))) }}'
              times: ${{ from.alarms | map(.timestampMillis) | filter((#) >= vars.since) }}
              unacked: ${{ filter(from.alarms, .ackState == "Unacked" or (#) in steps.waiting.result.alarms) }}
              words: ${{ vars.name + " " + join(uniq(map(from.alarms, .data)), " ") }}
        outputs:
          source: ${{ from.source }}
          equipment: ${{ each.name }}
          name: ${{ vars.name }}
          alarms: ${{ len(vars.times) }}
          worst_day: ${{ max(0, map(vars.times, let t = (#); count(vars.times, t <= (#) < t + 86400000))) }}
          waiting: ${{ len(vars.unacked) }}
          waited_hours: ${{ round((now().UnixMilli() - min(map(vars.unacked, .timestampMillis))) / 3600000, 1) ?? 0 }}
          newest: ${{ max(map(from.alarms, .timestampMillis)) }}
          now: ${{ from.now }}
          asked: ${{ inputs.acknowledge != "" and len(vars.unacked) > 0 and lower(vars.words) contains lower(inputs.acknowledge) }}
          protected: >-
            ${{ (vars.words + " " + from.extension + " " + join(map(from.alarms, .alarmClass), " ")) matches "(?i)" + inputs.protected
            or any(vars.safeties, from.ord + "/" startsWith # + "/") }}
      - let:
          noisy: ${{ filter(steps.sources.result, .worst_day > inputs.nuisance_per_day) }}
          neglected: ${{ filter(steps.sources.result, .waited_hours > inputs.neglected_hours) }}
      - name: No alarm is a nuisance
        check: len(vars.noisy) == 0 and not vars.cut_short
        inconclusive: len(vars.noisy) == 0
        finding:
          fail: ${{ join(map(vars.noisy, .name + " alarmed " + string(.worst_day) + " times in one day"), ". ") }}
          inconclusive: No nuisance alarm was seen, but the station cut its list of alarms short
        evidence:
          expected: At most ${{ inputs.nuisance_per_day }} a day from one source
          source: nmcp's default
          nuisances: '${{ map(vars.noisy, .name + ": " + string(.worst_day) + " in a day, now " + .now) }}'
          cause: A limit too near the normal value, or no delay or deadband
          trade: Controls
          action: Mend what raises the alarm, or give it a wider limit, a delay or a deadband
      - name: No alarm is neglected
        check: len(vars.neglected) == 0 and not vars.cut_short
        inconclusive: len(vars.neglected) == 0
        marginal: true
        finding:
          marginal: >-
            ${{ join(map(vars.neglected, .name + " has " + (.waiting == 1 ? "an alarm" : string(.waiting) + " alarms") + " unacknowledged, for " +
            (.waiting == 1 ? "" : "up to ") + string(round(.waited_hours)) + " hours"), ". ") }}
          inconclusive: No neglected alarm was seen, but the station cut its list of alarms short
        evidence:
          expected: Acknowledged within ${{ inputs.neglected_hours }} hours
          source: nmcp's default
          neglected: '${{ map(vars.neglected, .name + ": " + string(.waiting) + " waiting, for up to " + string(.waited_hours) + " h") }}'
    outputs:
      sources: ${{ steps.sources.result }}
  - let:
      ranked: ${{ steps.equipment.result | map(.sources) | flatten() | sortBy(.alarms, "desc") }}
  - id: acknowledge
    for_each: values(groupBy(filter(vars.ranked, .asked), .equipment))
    as: asked
    key: asked[0].equipment
    steps:
      - id: sources
        for_each: asked
        as: from
        key: from.source
        max_failures: all
        # The tool takes all of a source's alarms, also those that came after the preview.
        guard:
          steps:
            - id: latest
              call: nmcp.alarm.active
            - name: No alarm has come since the preview
              require: none(steps.latest.result.alarms, .source == from.source and .timestampMillis > from.newest)
              else: deferred
              finding: ${{ from.name }} was not acknowledged, since it has a new alarm that nobody has seen. Run this again
        steps:
          - name: It is no life safety alarm
            require: not from.protected
            else: skipped
            finding: ${{ from.name }} was not acknowledged, since it is protected as a life safety alarm. Acknowledge it at the station
          - id: ack
            call: nmcp.alarm.ack
            with:
              sourceOrd: ${{ from.source }}
              note: ${{ inputs.note }}
          - id: after
            call: nmcp.alarm.active
          - name: The chosen alarms are acknowledged
            check: not steps.after.truncated and none(steps.after.result.alarms, .source == from.source and .timestampMillis <= from.newest)
            inconclusive: none(steps.after.result.alarms, .source == from.source and .timestampMillis <= from.newest)
            finding:
              fail: ${{ from.name }} still has unacknowledged alarms after the acknowledgement was sent
              inconclusive: The acknowledgement of ${{ from.name }} could not be confirmed, since the station cut its list of alarms short
            evidence:
              expected: None of the source's alarms still waits
              point: ${{ from.name }}
              acknowledged: ${{ steps.ack.result.acknowledged }}
      - name: Every acknowledgement was sent
        require: none(steps.sources.items, .status == "failed")
        else: inconclusive
        finding: >-
          An acknowledgement failed: the station refused it, or someone else had acknowledged the alarm
outputs:
  top: '${{ vars.ranked | filter(.alarms > 0) | take(10) | map(({equipment: .equipment, point: .name, alarms: .alarms, waiting: .waiting, now: .now})) }}'
  complete: ${{ not vars.cut_short }}
