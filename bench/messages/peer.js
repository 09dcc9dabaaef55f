// usage: peer.js wire|json ITERATIONS. See bench/cases/messages.lua.
const Config = require("protobufjs")
  .loadSync(`${__dirname}/accelerator.proto`)
  .lookupType("AcceleratorConfig");

const jsonOptions = { longs: String, enums: String };
const roundTrip = {
  wire: (config) => Config.decode(Config.encode(config).finish()),
  json: (config) =>
    Config.fromObject(JSON.parse(JSON.stringify(Config.toObject(config, jsonOptions)))),
}[process.argv[2]];
const iterations = Number(process.argv[3]);

for (let batch = 0; batch < 5; batch++) {
  const start = process.cpuUsage();
  for (let i = 0; i < iterations; i++) {
    const config = Config.create({
      acceleratorCount: 1,
      acceleratorType: "nvidia-tesla-a100",
      gpuPartitionSize: "1g.5gb",
      gpuSharingConfig: { maxSharedClientsPerGpu: 2, gpuSharingStrategy: 1 },
      gpuDriverInstallationConfig: { gpuDriverVersion: 3 },
    });
    if (roundTrip(config).acceleratorCount.low !== 1) process.exit(1);
  }
  const { user, system } = process.cpuUsage(start);
  console.log((user + system) / 1e6);
}
