channels: [conda-forge]
dependencies: []
