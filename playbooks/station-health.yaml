version: 1
name: station-health
description: >-
  Check the station's load and clock, and that its trunks, devices and points answer with plausible values.
  On trend exports, check each sensor's history. It writes nothing, and needs no site file but for the plausible ranges.
inputs:
  equipment: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Only this equipment; all if empty}
  skip: {type: array, items: {type: string}, format: equipment, among: [devices], default: [], description: Equipment to leave out}
  ahu: {type: string, format: equipment, among: [ahus, devices], default: "", description: Only this air handler and its boxes}
  roots: {type: array, items: {type: string}, format: folder, default: [], description: "Folders to search, such as Drivers/BacnetNetwork; if empty, the site file's roots or Drivers, Config and Services"}
  expected: {type: array, items: {type: string}, default: [], description: "Devices that must be in the station, beside the site file's"}
  recheck: {type: string, format: duration, default: 60s, description: How long a failure must last to count}
  max_cpu: {type: number, minimum: 0, default: 80, description: "Sustained processor load, in percent"}
  max_clock_error: {type: number, minimum: 0, default: 60, description: "How far the station's clock may be from this machine's, in seconds"}
  plausible:
    description: By role, the lowest and highest believable temperature in °F, in place of the role's own range
    type: object
    format: role
    additionalProperties: {type: array, items: {type: number}, minItems: 2, maxItems: 2}
    default: {}
  days: {type: integer, minimum: 1, maximum: 60, default: 7, description: "On trend exports, how many days to review"}
  until:
    type: string
    format: date-or-time
    default: ""
    description: "On trend exports, when the period ends, as 9 March 2026 (the start of that day) or 2026-03-09 17:00, in the site's zone; if empty, the end of the files"
steps:
  - id: info
    call: nmcp.station.info
    poll:
      timeout: ${{ inputs.recheck }}
      until: (result.currentCpuUsage ?? 0) < inputs.max_cpu
  - let:
      on_exports: ${{ steps.info.result?.hostId == "trend-exports" }}
      plausible: '${{ toPairs(inputs.plausible) | map([#[0], {low: #[1][0], high: #[1][1], unit: "°F"}]) | fromPairs() }}'
  - id: exports
    if: vars.on_exports
    use: parts/sensor-histories
    with:
      equipment: ${{ inputs.equipment }}
      skip: ${{ inputs.skip }}
      ahu: ${{ inputs.ahu }}
      days: ${{ inputs.days }}
      until: ${{ inputs.until }}
      plausible: ${{ vars.plausible }}
  - id: live
    if: not vars.on_exports
    steps:
      - name: The processor has room
        check: steps.info.result.currentCpuUsage < inputs.max_cpu
        finding:
          fail: >-
            The station's processor stayed at ${{ inputs.max_cpu }}% or more for ${{ inputs.recheck }}, and is now at ${{
            steps.info.result.currentCpuUsage }}%
          inconclusive: The station does not give its processor's load
        evidence:
          expected: Under ${{ inputs.max_cpu }}% at some time in ${{ inputs.recheck }}
          source: Schneider Electric's guidance for older Niagara controllers
          load_percent: ${{ steps.info.result.currentCpuUsage }}
          action: Look in the station's resource manager for what uses it, and poll less often
      - id: clock
        record: outputs
        steps:
          - id: brief
            call: nmcp.building.brief
            on_error: continue
        outputs:
          error: ${{ round((fromUnixMilli(steps.brief.result.timestamp) - now()).Seconds()) ?? nil }}
      - name: The clock is right
        check: abs(steps.clock.result.error) <= inputs.max_clock_error
        marginal: true
        finding:
          marginal: >-
            The station's clock is ${{ let off = abs(steps.clock.result.error); off < 120 ? string(off) + " s" : off < 7200 ? string(round(off /
            60)) + " min" : string(round(off / 3600, 1)) + " hours" }} ${{ steps.clock.result.error > 0 ? "ahead of" : "behind" }} this machine's
          inconclusive: The station did not give its time
        evidence:
          expected: Within ${{ inputs.max_clock_error }} s of this machine's
          ahead_seconds: ${{ steps.clock.result.error }}
          action: Set the station's clock, and give it a time server
      - id: survey
        use: parts/survey
        with:
          types: Device$|^(Numeric|Boolean|Enum|String)(Point|Writable)$
          roots: ${{ inputs.roots }}
          equipment: ${{ inputs.equipment }}
          skip: ${{ inputs.skip }}
          ahu: ${{ inputs.ahu }}
      - let:
          devices: ${{ steps.survey.result.equipment | map(.things) | flatten() | filter(.type endsWith "Device") }}
          absent: ${{ filter(inputs.expected, let name = nameKey(#); none(vars.devices, nameKey(.displayName) == name)) }}
      - name: Every expected device is in the station
        if: len(inputs.expected) > 0
        check: len(vars.absent) == 0
        finding: The station has no device named ${{ join(vars.absent, " or ") }}
        evidence:
          expected: ${{ join(inputs.expected, ", ") }}
          action: Add them to the station, or correct their names
          absent: ${{ vars.absent }}
      - id: pings
        poll:
          every: ${{ inputs.recheck }}
          timeout: ${{ inputs.recheck }}
          until: none(result.devices, .failed)
        steps:
          - id: each
            for_each: vars.devices
            as: device
            key: device.ord
            steps:
              - id: read
                call: nmcp.component.read
                with:
                  ord: ${{ device.ord }}
                on_error: continue
              - let:
                  flags: ${{ point(steps.read.result.summary.status).flags ?? [] }}
            outputs:
              ord: ${{ device.ord }}
              name: ${{ device.displayName }}
              trunk: ${{ device.ord[:lastIndexOf(device.ord, "/")] }}
              status: ${{ steps.read.result.summary.status ?? "unknown" }}
              network: ${{ join(take(split(device.ord, "/"), 3), "/") }}
              failed: ${{ "down" in vars.flags or "fault" in vars.flags }}
              idle: ${{ "stale" in vars.flags or "disabled" in vars.flags }}
              # A device's status has no value, so it is given one to be judged by.
              good: ${{ len(vars.flags) > 0 and point("true " + steps.read.result.summary.status).good }}
              cause: ${{ find([steps.read.result.summary.faultCause ?? "", steps.read.result.summary.health ?? "", steps.read.error ?? ""], (#) != "") ?? "" }}
        outputs:
          devices: ${{ steps.each.result }}
      - let:
          # Where every trunk of a network is down, the network is the one finding.
          dead_networks: >-
            ${{ inputs.ahu != "" or len(inputs.skip) + len(inputs.roots) > 0 ? [] : values(groupBy(steps.pings.result.devices, .network))
            | filter(all(#, .failed) and len(uniq(map(#, .trunk))) > 1) | map(#[0].network) }}
          pinged: '${{ map(steps.pings.result.devices, .network in vars.dead_networks ? merge(#, {trunk: .network}) : #) }}'
          by_ord: ${{ groupBy(vars.pinged, .ord) }}
          # A few devices chosen by name say nothing of their trunk.
          trunks: '${{ len(inputs.equipment) > 0 ? {} : groupBy(vars.pinged, .trunk) }}'
          dead: ${{ filter(keys(vars.trunks), len(vars.trunks[#]) > 1 and all(vars.trunks[#], .failed)) }}
      - id: networks
        poll:
          every: ${{ inputs.recheck }}
          timeout: ${{ inputs.recheck }}
          until: none(result.networks, .failed)
        steps:
          # Whatever holds a device may be its network. One whose devices are all down is a finding already.
          - id: each
            for_each: >-
              uniq(map(vars.pinged, .trunk)) | map(let path = split(#, "/"); map(3..len(path), join(take(path, #), "/")))
              | flatten() | uniq() | filter((#) not in vars.dead)
            as: holder
            steps:
              - id: read
                call: nmcp.component.read
                with:
                  ord: ${{ holder }}
                on_error: continue
              - let:
                  status: ${{ steps.read.result.summary.status ?? "unread" }}
                  flags: ${{ point(vars.status).flags ?? [] }}
            outputs:
              is_network: ${{ (steps.read.result.type ?? "Network") endsWith "Network" }}
              finding: '${{ trim(slotUnescape(last(split(holder, "/"))) + ": " + vars.status + " " + (steps.read.result.summary.faultCause ?? "")) }}'
              says: >-
                The network ${{ slotUnescape(last(split(holder, "/"))) }} ${{ len(vars.flags) == 0 ? "could not be read"
                : "has the status " + join(vars.flags, ", ") }}${{ (steps.read.result.summary.faultCause ?? "") == "" ? ""
                : " (" + steps.read.result.summary.faultCause + ")" }}
              failed: ${{ "down" in vars.flags or "fault" in vars.flags }}
              idle: ${{ "stale" in vars.flags or "disabled" in vars.flags }}
              good: ${{ len(vars.flags) > 0 and point("true " + vars.status).good }}
        outputs:
          networks: ${{ filter(steps.each.result, .is_network) }}
      - let:
          ailing: ${{ filter(steps.networks.result.networks, not .good) }}
      - name: Each network is healthy
        if: len(steps.networks.result.networks) > 0
        check: len(vars.ailing) == 0
        inconclusive: none(vars.ailing, .failed) and any(vars.ailing, not .idle)
        marginal: none(vars.ailing, .failed)
        finding: ${{ join(map(vars.ailing, .says), ". ") }}
        evidence:
          expected: No network's own status is down, in fault, stale or disabled
          networks: ${{ map(vars.ailing, .finding) }}
          action: Look at the network in Workbench
      - id: trunks
        for_each: vars.dead
        as: trunk
        key: 'let name = last(split(trunk, "/")); slotUnescape(one(vars.dead, # endsWith "/" + name) ? name : trunk)'
        steps:
          - name: The trunk answers
            check: not all(vars.trunks[trunk], .failed)
            finding: >-
              The trunk ${{ slotUnescape(last(split(trunk, "/"))) }} is down: none of its ${{ len(vars.trunks[trunk]) }} devices answers
            evidence:
              expected: At least one of its devices answers within ${{ inputs.recheck }}
              cause: Its wiring, router or power
              action: Check the trunk's router, power and wiring, from the station outwards
              devices_down: ${{ map(vars.trunks[trunk], .name) }}
      - id: equipment
        for_each: steps.survey.result.equipment
        as: each
        key: each.name
        steps:
          - let:
              own: ${{ each.things | filter(.ord in vars.by_ord) | map(vars.by_ord[.ord][0]) }}
              sensors: ${{ toPairs(site.equipment[each.name].points ?? {}) | filter((site.roles[#[0]].direction ?? "") == "sensor") | map(#[1]) }}
          - name: Its trunk answers
            require: none(vars.own, .trunk in vars.dead)
            else: skipped
            finding: It was not examined, since its whole trunk is down
          - name: It is in the station
            require: len(each.things) > 0
            else: inconclusive
            finding: The site file names it, but the search found nothing of it in the station
          - name: Its device answers
            require: none(vars.own, .failed)
            finding: >-
              ${{ vars.own | filter(.failed) | map("Its controller is " + (.status contains "down" ? "down" : "in fault") + (.cause == "" ? "" : "
              (" + .cause + ")")) | join(". ") }}. Check its power, address and wiring
          - id: read
            poll:
              every: ${{ inputs.recheck }}
              timeout: ${{ inputs.recheck }}
              until: none(result.points, .failed or .stale)
            steps:
              - id: points
                for_each: filter(each.things, .ord not in vars.by_ord)
                as: p
                key: p.ord
                parallel: 10
                steps:
                  - id: point
                    call: nmcp.point.read
                    with:
                      ord: ${{ p.ord }}
                    on_error: continue
                  - id: proxy
                    call: nmcp.component.read
                    with:
                      ord: ${{ p.ord }}/proxyExt
                    on_error: continue
                  - let:
                      polling: ${{ lower(steps.proxy.result.summary.readStatus ?? "") }}
                      shown: ${{ point(steps.point.result.raw).flags ?? [] }}
                      # Stale is the equipment's fault only where the driver says that it polls the point.
                      unpolled: ${{ vars.polling == "unsubscribed" or vars.polling == "" and "stale" in vars.shown }}
                  - id: afresh
                    if: vars.unpolled
                    use: parts/afresh
                    with:
                      ord: ${{ p.ord }}
                  - let:
                      raw: '${{ (vars.unpolled ? steps.afresh.result.raw : steps.point.result.raw) ?? "" }}'
                      flags: ${{ point(vars.raw).flags ?? vars.shown }}
                      # A null command is no fault, since nothing need command it. A null sensor tells nothing.
                      may_be_null: ${{ p.type endsWith "Writable" and p.ord not in vars.sensors }}
                      good: ${{ (point(vars.raw).good or vars.may_be_null and vars.flags == ["null"]) ?? false }}
                      unreliable: ${{ vars.raw matches "(?i)reliability=" and not (vars.raw matches "(?i)reliability=no.?fault") }}
                      stale: ${{ "stale" in vars.flags and not vars.unpolled }}
                outputs:
                  ord: ${{ p.ord }}
                  name: ${{ p.displayName }}
                  raw: ${{ vars.raw }}
                  good: ${{ vars.good }}
                  failed: ${{ "down" in vars.flags or "fault" in vars.flags or vars.unreliable }}
                  stale: ${{ vars.stale }}
                  idle: ${{ vars.stale or "disabled" in vars.flags }}
                  cause: '${{ find([steps.proxy.result.summary.faultCause ?? "", vars.unreliable ? vars.raw : ""], # != "") ?? join(vars.flags, ",") }}'
                  unpolled: ${{ vars.unpolled }}
            outputs:
              points: ${{ steps.points.result }}
          - let:
              points: ${{ steps.read.result.points }}
              failed: ${{ filter(vars.points, .failed) }}
              idle: ${{ filter(concat(vars.own, vars.points), .idle and not .failed) }}
              unread: ${{ filter(concat(vars.own, vars.points), not (.good or .idle or .failed)) }}
              unsubscribed: ${{ filter(vars.points, .unpolled) }}
          - name: Its device and points are healthy
            check: each.complete and len(vars.failed) + len(vars.idle) + len(vars.unread) == 0
            inconclusive: len(vars.failed) == 0 and (len(vars.unread) > 0 or not each.complete)
            marginal: len(vars.failed) == 0
            finding: >-
              ${{ concat(groupBy(vars.failed, .cause) | toPairs() | map([#[1], #[0] == "down" ? "down" : "in fault (" + #[0] + ")"]), [[vars.idle,
              "stale or disabled"], [vars.unread, "giving no usable reading"]]) | filter(len(#[0]) > 0) | map(join(map(#[0], .name), ", ") +
              (len(#[0]) == 1 ? " is " : " are ") + #[1]) | concat(each.complete ? [] : ["The search did not find all of its points"]) | join(". ")
              }}
            evidence:
              expected: None is down, in fault, stale or disabled
              points_read: ${{ len(vars.points) }}
              failed: '${{ groupBy(vars.failed, .cause) | toPairs() | map(#[0] + ": " + join(map(#[1], .name), ", ")) }}'
              stale_or_disabled: ${{ map(vars.idle, .name) }}
              unread: ${{ map(vars.unread, .name) }}
              unsubscribed: ${{ map(vars.unsubscribed, .name) }}
              action: >-
                ${{ any(vars.unread, #?.unpolled == true)
                ? "Nothing polls some of its points, and the station would not read them on request. Open them in Workbench, and run this again"
                : "Look at these in Workbench" }}
          - id: sensors
            if: each.name in (site.equipment ?? {})
            use: parts/plausible
            with:
              equipment: ${{ site.equipment[each.name] ?? {} }}
              readings: ${{ vars.points }}
              plausible: ${{ vars.plausible }}
        outputs:
          unsubscribed: ${{ map(vars.unsubscribed, .ord) }}
    outputs:
      conditions:
        station: ${{ steps.info.result.stationName }}
        host: ${{ steps.info.result.hostId }}
        niagara: ${{ steps.info.result.niagaraVersion }}
        nmcp: ${{ steps.info.result.moduleVersion }}
        writes_allowed: ${{ not steps.info.result.readOnly }}
      trunks: '${{ toPairs(vars.trunks) | map(({ord: #[0], devices: len(#[1]), down: count(#[1], .failed)})) }}'
      unsubscribed: ${{ flatten(map(steps.equipment.result, .unsubscribed)) }}
outputs:
  conditions: '${{ steps.live.result.conditions ?? {period: steps.exports.result.period} }}'
  trunks: ${{ steps.live.result.trunks ?? [] }}
  unsubscribed: ${{ steps.live.result.unsubscribed ?? [] }}
