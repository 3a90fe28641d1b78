version: 1
equipment:
  VAV-101:
    kind: box
    ord: station:|slot:/Drivers/BacnetNetwork/MSTP1/VAV$2d101
    points:
      damper_cmd: {path: points/DPR$2dO, restore: release}
      zone_temp: {path: points/ZN$2dT, unit: °F}
