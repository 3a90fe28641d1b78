# nMCP 0.8.8 publishes no annotations and no output schemas. This file has the
# reads of the station, its components and its points.
version: 1
matches: nMCP
stateless: true

identity:
  call: nmcp.station.info
  value: (result.stationName ?? "unknown") + " (host " + (result.hostId ?? "unknown") + ")"

notes: |
  An ORD is station:|slot:/Drivers/Net/Dev/points/Name. Names in it are escaped (AHU-1 is AHU$2d1): use slotEscape and slotUnescape.
  Only /Drivers, /Services and /Config can be reached by default, never the root. Report what was out of reach.
  Values are text, such as "85.0 {overridden} @ 8". Give raw to number() or isOn(), which refuse a bad status, or to point(). A value can be old and still say ok.
  Lists stop silently at 500: check .truncated and split by subtree.
  Find writable points with component.search (typeFilter: Writable). Every other scan misses them.
  Test with point.override and temporary: true. Enum and string points cannot be written.
  Nothing can be deleted, unlinked or renamed.
  Every call adds a station audit record, so poll sparingly.

tools:
  nmcp.station.info:
    effect: read
    notes: Station name, versions and load. readOnly true means that every write is refused.
    output:
      type: object
      additionalProperties: false
      properties:
        stationName: &optionalText {type: [string, "null"]}
        hostId: *optionalText
        platformVersion: *optionalText
        niagaraVersion: *optionalText
        currentCpuUsage: &optionalNumber {type: [number, "null"]}
        model: *optionalText
        modelVersion: *optionalText
        numCpus: *optionalNumber
        osName: *optionalText
        osVersion: *optionalText
        overallCpuUsage: *optionalNumber
        totalPhysicalMemory: *optionalNumber
        moduleVersion: &text {type: string}
        readOnly: &flag {type: boolean}

  nmcp.component.read:
    effect: read
    notes: Every slot as text. A writable's priority array is summary.in1 to in16 ("- {null}" when empty), with fallback and out.
    failed_if: '"_error" in result.summary'
    output:
      type: object
      additionalProperties: false
      properties:
        ord: *text
        type: *text
        displayName: *text
        summary: {type: object, additionalProperties: *text}

  nmcp.component.slots:
    effect: read
    notes: Properties with their types. Actions are not listed.
    failed_if: any(result.slots, "_error" in (#))
    output:
      type: object
      additionalProperties: false
      properties:
        ord: *text
        slots:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {name: *text, type: *text, value: *optionalText, _error: *text}

  nmcp.component.children:
    effect: read
    notes: Direct children only.
    truncated_if: len(result.children) > 0 and len(result.children) in [args.limit ?? 500, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        ord: *text
        children:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {name: *text, ord: *text, type: *text}

  nmcp.component.search:
    effect: read
    notes: The way to find points, writables included. Filters are caseless substrings. Stops at 50 unless given a limit (at most 500).
    truncated_if: result.count > 0 and result.count in [args.limit ?? 50, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        root: *text
        count: &count {type: integer}
        components:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {ord: *text, name: *text, displayName: *text, type: *text}

  nmcp.point.read:
    effect: read
    notes: Use raw, since value has lost the status and level. A proxy point that nothing polls reads 0 {stale} until a forceRead.
    failed_if: result.raw == "unavailable"
    output: &point
      type: object
      additionalProperties: false
      properties: {ord: *text, displayName: *text, type: *text, value: *text, status: *text, raw: *text}

  nmcp.point.search:
    effect: read
    notes: Misses every writable, and includes folders whose value is "unavailable". Prefer component.search.
    truncated_if: result.count > 0 and result.count in [args.limit ?? 500, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        root: *text
        count: *count
        points: {type: array, items: *point}

  nmcp.bql.query:
    effect: read
    notes: SELECT only, paged by offset. Ignores any ORD scope. Refuses text containing "set ", update or create. Never use it to get round the allowed roots.
    failed_if: (result.error ?? result.creationError ?? "") != ""
    truncated_if: result.truncated
    output:
      type: object
      additionalProperties: false
      properties:
        query: *text
        normalizedQuery: *text
        limit: *count
        offset: *count
        count: *count
        rows: {type: array, items: {type: [object, string]}}
        truncated: *flag
        engine: *text
        debug: *flag
        error: *text
        creationError: *text
        bqlRuntimeClass: {}
        queryObject: {}
        triedClasses: {}

  nmcp.station.exportSchema:
    effect: read
    notes: Give rootOrd, since the default is refused. Misses writables.
    failed_if: any(result.station.histories ?? [], "_error" in (#))
    truncated_if: result.station.metadata.truncated
    output:
      type: object
      additionalProperties: false
      properties:
        station:
          type: object
          additionalProperties: false
          properties:
            metadata:
              type: object
              additionalProperties: false
              properties:
                schemaVersion: *text
                exportedAtMs: *count
                rootOrd: *text
                truncated: *flag
                include:
                  type: object
                  additionalProperties: false
                  properties: {points: *flag, devices: *flag, schedules: *flag, histories: *flag, links: *flag}
            summary:
              type: object
              additionalProperties: false
              properties: {deviceCount: *count, pointCount: *count, scheduleCount: *count, historyCount: *count, linkCount: *count}
            devices:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {ord: *text, name: *text, displayName: *text, type: *text, status: *text}
            points:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {ord: *text, name: *text, displayName: *text, type: *text, value: *text, status: *text, raw: *text}
            schedules:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {ord: *text, name: *text, displayName: *text, type: *text, currentState: *text}
            histories:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {id: *text, displayName: *text, _error: *text}
            links:
              type: array
              items:
                type: object
                additionalProperties: false
                properties: {source: *optionalText, target: *optionalText}

  nmcp.bacnet.devices: &bacnet
    effect: read
    notes: Only lists. Each ord is malformed, so build it from networkOrd + "/" + name.
    truncated_if: result.count >= result.limit
    output:
      type: object
      additionalProperties: false
      properties:
        networkOrd: *text
        limit: *count
        count: *count
        devices:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {name: *text, ord: *text, instanceNumber: *count, address: *optionalText, networkNumber: *count}

  nmcp.bacnet.discover: *bacnet

  nmcp.equipment.status:
    effect: read
    notes: Counts every child of a network as a device, localDevice (the station itself) too, and only direct children as points. Filter and count in the plan.
    truncated_if: result.count >= result.limit
    output:
      type: object
      additionalProperties: false
      properties:
        networkOrd: *optionalText
        includeDescendants: *flag
        limit: *count
        count: *count
        devices:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {name: *text, displayName: *text, type: *text, ord: *text, network: *text, pointCount: *count, status: *text}

  nmcp.device.profile:
    effect: read
    notes: Misses writables, whatever writableCandidates suggests.
    truncated_if: >-
      any([result.writableCandidates, result.faultedPoints, result.historyCandidates, result.actionCandidates],
      len(#) >= result.limit)
    output:
      type: object
      additionalProperties: false
      properties:
        deviceOrd: *text
        normalizedDeviceOrd: *text
        includeDescendants: *flag
        limit: *count
        device:
          type: object
          additionalProperties: false
          properties: {name: *text, displayName: *text, type: *text}
        summary:
          type: object
          additionalProperties: false
          properties:
            componentsScanned: *count
            pointsScanned: *count
            writablePointCount: *count
            faultPointCount: *count
            stalePointCount: *count
            overriddenPointCount: *count
            historyEnabledPointCount: *count
        pointTypeCounts:
          type: object
          additionalProperties: false
          properties: {numeric: *count, boolean: *count, enum: *count, string: *count, other: *count}
        actionCandidates:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {ord: *text, action: *text}
        writableCandidates: &candidates
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {ord: *text, name: *text, displayName: *text, type: *text, status: *text, historyEnabled: *flag}
        faultedPoints: *candidates
        historyCandidates: *candidates
        capabilities:
          type: object
          additionalProperties: false
          properties: {canReadPoints: *flag, canWritePoints: *flag, canInvokeActions: *flag, canProvisionHistory: *flag, canScanHaystack: *flag}
        nextSteps: {type: array, items: *text}

  nmcp.fault.scan:
    effect: read
    notes: Misses writables, so it finds no overrides. Ignores down, disabled and alarm. Its counts are capped too.
    truncated_if: any([result.faultCount, result.staleCount, result.overriddenCount], (#) > 0 and (#) in [args.limit ?? 500, 500])
    output:
      type: object
      additionalProperties: false
      properties:
        root: *text
        scanned: *count
        faultCount: *count
        staleCount: *count
        overriddenCount: *count
        faultPoints: &flagged
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {ord: *text, displayName: *text, status: *text, raw: *text}
        stalePoints: *flagged
        overriddenPoints: *flagged

  nmcp.alarm.query:
    effect: read
    notes: Unsorted, with no time filter. A source is the alarm extension, whose parent is the point. Does not say whether the source is still in alarm.
    truncated_if: result.count >= result.limit
    output: &alarmList
      type: object
      additionalProperties: false
      properties:
        limit: *count
        count: *count
        alarms: &alarms
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {ackState: *text, alarmClass: *text, priority: *count, timestamp: *text, timestampMillis: *count, source: *text, data: *text}

  nmcp.alarm.active:
    effect: read
    notes: Alarms that await acknowledgement, not those still active. Never an interlock, so read the safety point itself.
    truncated_if: result.count >= result.limit
    output: *alarmList

  nmcp.building.brief:
    effect: read
    notes: Misses writables and their overrides. Fault counts stop at 10, and unackedCount at alarmLimit (20).
    truncated_if: >-
      result.alarmSummary.unackedCount >= result.alarmSummary.totalQueried or
      max(result.faultSummary.faultCount, result.faultSummary.staleCount, result.faultSummary.overriddenCount) >= 10
    output:
      type: object
      additionalProperties: false
      properties:
        stationName: *optionalText
        moduleVersion: *text
        timestamp: *count
        alarmSummary:
          type: object
          additionalProperties: false
          properties: {totalQueried: *count, unackedCount: *count, recentAlarms: *alarms}
        faultSummary:
          type: object
          additionalProperties: false
          properties: {faultCount: *count, staleCount: *count, overriddenCount: *count, faultPoints: *flagged}
        equipmentSummary:
          type: object
          additionalProperties: false
          properties: {networkCount: *count, deviceCount: *count}
