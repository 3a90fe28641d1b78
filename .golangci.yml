version: "2"
run:
  tests: true
  allow-parallel-runners: true
linters:
  enable: [bodyclose, depguard, errorlint, forbidigo, gocognit, gocritic, misspell, nolintlint, rowserrcheck, sqlclosecheck, unconvert, unparam, usestdlibvars]
  settings:
    gocognit:
      min-complexity: 30
    forbidigo:
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: the core is told the time; it has no clock
        - pattern: ^fmt\.Print
          msg: the core does not print
    depguard:
      rules:
        pure-core:
          files: ["**/engine/*.go", "**/approvals/*.go", "!$test"]
          list-mode: strict
          allow: [cmp$, container/heap$, encoding/binary$, encoding/hex$, encoding/json$, errors$, fmt$, hash/crc32$, iter$, maps$, math$, reflect$, regexp$, slices$, strconv$, strings$, time$,
                  nmcp/approvals$, nmcp/steps$, nmcp/schemas$, nmcp/internal/diag$, nmcp/internal/expression$, nmcp/internal/secret$, nmcp/internal/value$]
        language:
          files: ["**/approvals/*.go", "**/steps/*.go", "**/schemas/*.go", "**/internal/expression/*.go", "**/internal/value/*.go", "**/internal/diag/*.go", "**/internal/yamldoc/*.go", "!$test"]
          deny:
            - {pkg: nmcp/engine, desc: imports run from the engine to the language}
            - {pkg: nmcp/checkpoints, desc: the language stores nothing}
            - {pkg: nmcp/internal/connect, desc: the language calls no server}
            - {pkg: os, desc: the language is handed its files}
        no-trade-in-the-core:
          files: ["**/engine/**", "**/approvals/**", "**/steps/**", "**/schemas/**", "**/planner/**", "**/internal/expression/**", "**/internal/connect/**", "!$test"]
          deny:
            - {pkg: nmcp/internal/building, desc: the core knows nothing of buildings; app hands it what it needs}
        schemas:
          files: ["**/schemas/*.go", "!$test"]
          deny:
            - {pkg: nmcp/steps, desc: imports run from steps to schemas}
            - {pkg: nmcp/approvals, desc: imports run from approvals to schemas}
        only-app-imports-a-back-end:
          files: ["$all", "!**/internal/app/*.go", "!$test"]
          deny:
            - {pkg: nmcp/internal/backend/local, desc: use the interfaces of internal/backend; app chooses the implementation}
            - {pkg: nmcp/internal/backend/temporal, desc: use the interfaces of internal/backend; app chooses the implementation}
        services:
          files: ["$all", "!**/cmd/**", "!**/internal/cli/*.go", "!**/eval/*.go", "!**/conformance/server/*.go", "!**/internal/view/*.go", "!**/internal/mcpserver/*.go", "!**/internal/web/*.go", "!$test"]
          deny:
            - {pkg: nmcp/internal/app$, desc: a service is handed what it uses}
            - {pkg: nmcp/internal/view, desc: only front ends print}
        front-ends:
          files: ["**/cmd/**", "**/internal/cli/*.go", "**/internal/view/*.go", "**/internal/mcpserver/*.go", "**/internal/web/*.go", "!$test"]
          deny:
            - {pkg: nmcp/internal/runner, desc: front ends go through internal/runs}
            - {pkg: nmcp/checkpoints, desc: front ends go through internal/runs}
  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^(engine|approvals|steps|schemas|internal/expression)/
      # A page or action has its table's signature, whether or not it can fail.
      - linters: [unparam]
        path: ^internal/web/
        text: \(error\) is always nil
      - linters: [forbidigo]
        path: _test\.go$
formatters:
  enable: [gofmt]
