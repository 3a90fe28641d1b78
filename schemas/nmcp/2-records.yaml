# Histories, schedules and Haystack tags.
tools:
  nmcp.history.list:
    effect: read
    notes: Gives the ids that history.read takes.
    truncated_if: result.count >= result.limit
    output:
      type: object
      additionalProperties: false
      properties:
        limit: &count {type: integer}
        count: *count
        histories:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              id: &text {type: string}
              displayName: *text

  nmcp.history.read:
    effect: read
    notes: Times are epoch milliseconds. A value is "71.99 { } {ok}". Oldest first, so the limit drops the newest. Page by startTime.
    truncated_if: result.count > 0 and result.count in [args.limit ?? 500, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        id: *text
        startTime: *count
        endTime: *count
        count: *count
        records:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {timestamp: *count, value: *text}

  nmcp.trend.summary:
    effect: read
    notes: Uses the oldest 200 samples of 4 hours by default, so last may be hours old. Fails if there are none.
    failed_if: result.sampleCount == 0
    truncated_if: result.sampleCount > 0 and result.sampleCount in [args.limit ?? 200, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        id: *text
        windowHours: *count
        sampleCount: *count
        min: *text
        max: *text
        first: *text
        last: *text
        startTime: *count
        endTime: *count

  nmcp.history.provisionOnPoint:
    effect: write
    read_if: args.debug ?? false
    says: >-
      ${{ (args.enabled ?? true) ? "Set up" : "Disable" }} the history ${{ args.historyId }} on
      ${{ args.pointOrd | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape() }}${{
      (args.enabled ?? true) ? ". A new history never collects, and cannot be deleted" : "" }}
    notes: Adds no history extension, so a new history never collects, and cannot be deleted. trend-setup lists what to add in Workbench.
    failed_if: >-
      "debugError" in result or not (args.debug ?? false) and
      (result.status == "partial" or any(result.details ?? [], (#) startsWith "type option not applied"))
    output:
      type: object
      additionalProperties: false
      properties:
        status: *text
        createdHistory: &flag {type: boolean}
        pointOrd: *text
        historyId: *text
        enabled: *flag
        sampleIntervalMs: {type: [integer, "null"]}
        retentionCount: {type: [integer, "null"]}
        details: {type: array, items: *text}
        historyService: {type: [object, "null"]}
        historyDatabase: {type: [object, "null"]}
        existingHistory: {type: [object, "null"]}
        existingHistoryFound: *flag
        debugError: *text

  nmcp.schedule.read:
    effect: read
    notes: Fails with "unknown" on a station. Read the schedule's out slot with component.read instead.
    failed_if: result.currentState == "unknown"
    output:
      type: object
      additionalProperties: false
      properties: {ord: *text, currentState: *text, nextTransitionMs: *count, nextState: *text}

  nmcp.schedule.list:
    effect: read
    notes: currentState may be "unknown".
    truncated_if: result.count > 0 and result.count in [args.limit ?? 500, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        root: *text
        count: *count
        schedules:
          type: array
          items:
            type: object
            additionalProperties: false
            properties: {ord: *text, name: *text, currentState: *text}

  nmcp.schedule.write:
    effect: write
    says: >-
      Set the default output of the schedule
      ${{ args.ord | split("slot:/") | last() | trimPrefix("Drivers/") | slotUnescape() }} to ${{ args.state }}
    notes: Fails on a station, so schedules are edited in Workbench. Cannot be undone.
    failed_if: result.status != "applied" or result.detail startsWith "no suitable"
    output:
      type: object
      additionalProperties: false
      properties: {ord: *text, state: *text, status: *text, detail: *text}

  nmcp.alarm.ack:
    effect: write
    says: >-
      Acknowledge the alarms of
      ${{ args.sourceOrd | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape() }}
    notes: Pass the alarm's source unchanged, once for each source. Takes all its alarms, and fails if there is none. Cannot be undone.
    failed_if: result.acknowledged == 0
    output:
      type: object
      additionalProperties: false
      properties: {sourceOrd: *text, normalizedSourceOrd: *text, acknowledged: *count, note: *text}

  nmcp.haystack.getRuleset:
    effect: read
    notes: content is JSON text. With exists false it is only a sample.
    output:
      type: object
      additionalProperties: false
      properties: {path: *text, exists: *flag, content: *text}

  nmcp.haystack.scanPoints:
    effect: read
    notes: Misses writables. Its totals are capped too.
    truncated_if: &allPoints result.totalPoints > 0 and result.totalPoints in [args.limit ?? 500, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        root: *text
        totalPoints: *count
        taggedPoints: *count
        untaggedPoints: *count
        points:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              ord: *text
              displayName: *text
              typeName: *text
              existingTags: &tags {type: object, additionalProperties: *text}
              tagCount: *count

  nmcp.haystack.suggestTags:
    effect: read
    notes: Misses writables. Give suggestedRuleset to setRuleset through toJSON.
    truncated_if: *allPoints
    output:
      type: object
      additionalProperties: false
      properties:
        root: *text
        totalPoints: *count
        suggestions:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              ord: *text
              displayName: *text
              typeName: *text
              suggestedTags: *tags
              reasoning: {type: array, items: *text}
        suggestedRuleset:
          type: object
          properties:
            rules: {type: array, items: {type: object}}

  nmcp.haystack.setRuleset:
    effect: write
    says: Replace the Haystack ruleset
    notes: >-
      content is JSON text, {rules: [{id, conditions: [{field, op, value}], tags: {name: "m:"}}]}. Fields are displayName,
      typeName and name; ops are contains, equals, startsWith and endsWith.
    failed_if: not result.written
    state:
      call: nmcp.haystack.getRuleset
      value: "result.exists ? result.content : nil"
      becomes: args.content
    # A ruleset cannot be deleted, so the first one cannot be undone.
    undo:
      if: before != nil
      call: nmcp.haystack.setRuleset
      with:
        content: ${{ before }}
    output:
      type: object
      additionalProperties: false
      properties: {path: *text, written: *flag, bytes: *count}

  nmcp.haystack.applyRules:
    effect: write
    read_if: args.dryRun ?? false
    says: >-
      Tag the components under ${{ (args.ord ?? "Config") | split("slot:/") | last() | slotUnescape() }} by the Haystack ruleset
    notes: Writes unless dryRun is true. Takes ord (default /Config), not root. Tags cannot be removed.
    failed_if: result.rulesLoaded == 0
    truncated_if: result.componentsMatched > 0 and result.componentsMatched in [args.limit ?? 500, 500]
    output:
      type: object
      additionalProperties: false
      properties:
        ord: *text
        dryRun: *flag
        rulesLoaded: *count
        componentsMatched: *count
        matches:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              ord: *text
              displayName: *text
              typeName: *text
              appliedTags:
                type: array
                items:
                  type: object
                  additionalProperties: false
                  properties:
                    ruleId: {type: [string, "null"]}
                    tags: {type: object}
