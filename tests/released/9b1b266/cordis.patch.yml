# >>> DSH Compact Tray {"created": true}
- insert:
    - id: compact-tray-ec7d502ad5d5
      name: ./compact-tray/bridge-ec7d502ad5d5/index.mjs
- insert:
    - id: compact-tray-e952c18dcc11
      name: ./compact-tray/bridge-page-e952c18dcc11/index.mjs
# <<< DSH Compact Tray
