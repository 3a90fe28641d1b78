# Wiresheets. The server describes their operations only in prose.
tools:
  nmcp.wiresheet.schema:
    effect: read
    notes: A constant description of the operations. A plan has no need of it.
    output:
      type: object
      additionalProperties: false
      properties:
        operationTypes: &texts
          type: array
          items: &text {type: string}
        operations: {type: object}
        minimalValidPayload: {type: object}

  nmcp.wiresheet.plan:
    effect: read
    notes: Checks the shape of operations only, and never looks at the station.
    input: &operations
      properties:
        operations:
          items:
            type: object
            required: [type]
            properties:
              type: {type: string, enum: [createComponent, setSlot, link, addCompositePin]}
              id: *text
              parentOrd: *text
              name: {type: string, pattern: '^\S+$', title: "a name with no spaces, as slotEscape gives"}
              componentType: {type: string, pattern: '^\w+:\w+$', title: "a module and a type, such as control:NumericWritable"}
              facets:
                type: object
                additionalProperties: false
                properties:
                  # The server drops a symbol such as °F, and still says "applied".
                  units: {type: string, pattern: '^[A-Za-z][A-Za-z ]{2,}$', title: "a unit's name, such as fahrenheit or percent"}
                  precision: {type: integer, minimum: 0}
                  min: {type: number}
                  max: {type: number}
                  trueText: *text
                  falseText: *text
                dependentRequired: {min: [max], max: [min]}
              componentOrd: *text
              slot: *text
              priority: {type: integer, minimum: 1, maximum: 16}
              value: {type: [number, boolean, string]}
              from: &endpoint
                type: string
                pattern: 'station:\|slot:/[^|]+$'
                title: an ORD and then /slot, such as station:|slot:/Drivers/Logic/A/out
              to: *endpoint
              folderOrd: *text
              pinName: *text
              targetComponentOrd: *text
              targetSlot: *text
              direction: {type: string, enum: [in, out]}
            allOf:
              - if: {required: [type], properties: {type: {const: createComponent}}}
                then:
                  required: [parentOrd, name, componentType]
                  additionalProperties: false
                  properties: {type: {}, id: {}, parentOrd: {}, name: {}, componentType: {}, facets: {}}
              - if: {required: [type], properties: {type: {const: setSlot}}}
                then:
                  required: [componentOrd, value]
                  additionalProperties: false
                  properties: {type: {}, id: {}, componentOrd: {}, value: {}, slot: {}, priority: {}}
              - if: {required: [type], properties: {type: {const: link}}}
                then:
                  required: [from, to]
                  additionalProperties: false
                  properties: {type: {}, id: {}, from: {}, to: {}}
              - if: {required: [type], properties: {type: {const: addCompositePin}}}
                then:
                  required: [folderOrd, pinName, targetComponentOrd, targetSlot, direction]
                  additionalProperties: false
                  properties: {type: {}, id: {}, folderOrd: {}, pinName: {}, targetComponentOrd: {}, targetSlot: {}, direction: {}}
    output:
      type: object
      additionalProperties: false
      properties:
        rootOrd: *text
        strict: &flag {type: boolean}
        valid: *flag
        errors: {type: array}
        warnings: *texts
        summary:
          type: object
          additionalProperties: false
          properties:
            operationCount: &count {type: integer}
            createCount: *count
            updateCount: *count
            linkCount: *count
        normalizedOperations: &normalized
          type: array
          items:
            type: object
            properties:
              index: *count
              id: &optionalText {type: [string, "null"]}
              type: *text
        executionPlan: *normalized

  nmcp.wiresheet.diff:
    effect: read
    notes: Compares nothing, so alreadyPresent is always empty. Use component.children to see what exists.
    input: *operations
    output:
      type: object
      additionalProperties: false
      properties:
        rootOrd: *text
        strict: *flag
        valid: *flag
        errors: {type: array}
        warnings: *texts
        creates: *normalized
        updates: *normalized
        linksToAdd: *normalized
        alreadyPresent: *normalized
        summary:
          type: object
          additionalProperties: false
          properties: {createCount: *count, updateCount: *count, linkCount: *count, alreadyPresentCount: *count}

  nmcp.wiresheet.links:
    effect: read
    notes: The links into a component, as opaque text. slot does not filter, and repeats that slot's links.
    failed_if: (args.slot ?? "") != "" and not result.slotFound
    output:
      type: object
      additionalProperties: false
      properties: {componentOrd: *text, slot: *optionalText, slotFound: *flag, linkCount: *count, links: *texts}

  nmcp.wiresheet.apply:
    effect: write
    read_if: &dryRun args.dryRun ?? true
    says: >-
      ${{ let short = map(args.operations, (.componentOrd ?? "") | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape());
      let kinds = map(args.operations, .type == "setSlot" and (.slot ?? .priority ?? "fallback") == "fallback" ? "command" : .type);
      let commands = map(args.operations, kinds[#index] == "command"
      ? "Command " + short[#index] + " to " + string(.value) + " by its fallback" : "");
      let levels = args.operations | filter(.type == "link" and .to matches "/(in[0-9]+|fallback|[^a-z/][^/]*)$")
      | map("Command " + (.to | split("slot:/") | last() | trimPrefix("Drivers/") | replace("/points/", "/") | slotUnescape()) + " by a link");
      let counts = [["createComponent", "create", "component"], ["setSlot", "set", "slot"], ["link", "add", "link"], ["addCompositePin", "add", "pin"]]
      | map(let kind = (#); let n = count(kinds, (#) == kind[0]);
      n == 0 ? "" : kind[1] + " " + string(n) + " " + kind[2] + (n == 1 ? "" : "s"))
      | filter((#) != "") | join(", ");
      let sheet = args.rootOrd | split("slot:/") | last() | trimPrefix("Drivers/") | slotUnescape();
      concat(commands, levels, [counts == "" ? "" : "Change the wiresheet " + sheet + ": " + counts,
      "link" in kinds ? "Links are not kept when the station restarts" : ""])
      | filter((#) != "") | join(". ") }}
    notes: >-
      A dry run unless dryRun is false. Operations are createComponent {parentOrd, name, componentType, facets?},
      setSlot {componentOrd, value, slot? (default fallback)}, link {from, to} (each ORD/slot) and
      addCompositePin {folderOrd, pinName, targetComponentOrd, targetSlot, direction}. Types other than control:* need strict: false.
      Units go by name (fahrenheit). Create in one call and link in the next. A repeated link is doubled, and a restart loses links.
      On a writable, setSlot can only command the fallback. Only a call of setSlots alone can be undone.
    input: *operations
    failed_if: result.failed > 0 or any(result.stepResults, (.facets ?? "") matches "^(failed|skipped):")
    state:
      # created is the type that this very call gives the component, if it does.
      for_each: >-
        let made = args.operations | filter(.type == "createComponent")
        | map([trimSuffix(.parentOrd, "/") + "/" + .name, .componentType]) | fromPairs();
        let sets = args.operations | filter(.type == "setSlot")
        | map(({ord: .componentOrd, value: .value, slot: .slot ?? ("priority" in (#) ? "in" + string(.priority) : "fallback")}));
        let reversible = len(sets) == len(args.operations) and none(sets, type(.value) == "string");
        map(sets, merge(#, {reversible: reversible, created: get(made, .ord)}))
      call: nmcp.component.read
      with:
        ord: station:|${{ item.ord | trim() | split("station:|") | last() | trimSuffix("/") }}
      value: point(result.summary[item.slot]).value
      becomes: 'type(item.value) == "string" ? (point(item.value).value ?? item.value) : item.value'
      tolerance: 0.005
    # The server first tries a component's action named set, whatever slot was named.
    forbid:
      - if: item.slot != "fallback" and (found?.type ?? item.created) contains "Writable"
        reason: >-
          setSlot on a writable point commands it, whatever slot is named: setting ${{ item.slot }} would set the fallback of
          ${{ item.ord }}. To command it, use nmcp.point.override; change any other slot in Workbench
      - if: item.slot != "out" and item.slot != "fallback" and (found?.type ?? item.created) endsWith "Const"
        reason: setSlot on a constant sets its output, whatever slot is named. Change ${{ item.slot }} in Workbench
      - if: >-
          type(item.value) != "bool" and item.value not in ["true", "false"]
          and (found?.type ?? item.created) contains "BooleanWritable"
        reason: a boolean point takes any value but true for false, so give true or false, not ${{ toJSON(item.value) }}
      - if: >-
          let known = site.points[target.ord] ?? {};
          not rollback and "low" in known and not ((known.low <= number(item.value) <= known.high) ?? true)
        reason: ${{ item.value }} is not plausible for ${{ item.ord }}. If it is meant, widen its role's plausible range in the site file
        final: true
    # setSlot cannot clear a slot, and text does not survive being read as a value.
    undo:
      if: item.reversible and before != nil and type(before) != "string"
      call: nmcp.wiresheet.apply
      with:
        rootOrd: ${{ args.rootOrd }}
        dryRun: false
        operations:
          - type: setSlot
            componentOrd: ${{ item.ord }}
            slot: ${{ item.slot }}
            value: ${{ before }}
    output:
      type: object
      additionalProperties: false
      properties:
        rootOrd: *text
        requestId: *optionalText
        strict: *flag
        dryRun: *flag
        applied: *count
        skipped: *count
        failed: *count
        stepResults:
          type: array
          items:
            type: object
            properties: {index: *count, type: *text, status: *text, reason: *text, ord: *text, facets: *text}

  nmcp.wiresheet.layout:
    effect: write
    read_if: *dryRun
    says: Rearrange the blocks on the wiresheet ${{ args.rootOrd | split("slot:/") | last() | trimPrefix("Drivers/") | slotUnescape() }}
    notes: A dry run unless dryRun is false. Knows only the links passed to it. Cannot be undone.
    failed_if: (result.failed ?? 0) > 0
    output:
      type: object
      additionalProperties: false
      properties:
        rootOrd: *text
        dryRun: *flag
        mode: *text
        componentCount: *count
        linkCount: *count
        changed: *count
        unchanged: *count
        failed: *count
        warning: *text
        moves:
          type: array
          items:
            type: object
            additionalProperties: false
            properties:
              ord: *text
              name: *text
              type: *text
              isComment: *flag
              layer: *count
              from: *optionalText
              to: *text
              status: *text
              reason: *text
