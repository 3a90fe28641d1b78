version: 1
equipment:
  VAV-101:
    kind: box
    ord: station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101
    points:
      zone_temp: {path: points/ZN-T, unit: °F}
      damper_cmd: {path: points/DPR-O, unit: '%', restore: release}
questions:
  - {about: airflow, equipment: [VAV-101], question: "Which point is airflow?"}
  - {about: timezone, question: "Which time zone is the building in?"}
