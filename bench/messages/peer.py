"""usage: peer.py wire|json ITERATIONS. See bench/cases/messages.lua."""
import sys
import time

from accelerator_pb2 import AcceleratorConfig
from google.protobuf import json_format


def round_trip_wire(config):
    return AcceleratorConfig.FromString(config.SerializeToString())


def round_trip_json(config):
    return json_format.Parse(json_format.MessageToJson(config, indent=None), AcceleratorConfig())


def measure_batch(round_trip, iterations):
    start = time.process_time()
    for _ in range(iterations):
        config = AcceleratorConfig(
            accelerator_count=1,
            accelerator_type="nvidia-tesla-a100",
            gpu_partition_size="1g.5gb",
            gpu_sharing_config={"max_shared_clients_per_gpu": 2, "gpu_sharing_strategy": 1},
            gpu_driver_installation_config={"gpu_driver_version": 3},
        )
        assert round_trip(config).accelerator_count == 1
    return time.process_time() - start


selected_round_trip = round_trip_wire if sys.argv[1] == "wire" else round_trip_json
for _ in range(5):
    print(measure_batch(selected_round_trip, int(sys.argv[2])))
