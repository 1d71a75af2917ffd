# For `accelerate launch --config_file`. `envtune train --launch` uses it unless the recipe has hardware.fsdp.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
num_machines: 1
num_processes: 8
# The trainer asks for bfloat16 itself where the GPU has it.
mixed_precision: "no"
dynamo_config:
  dynamo_backend: "no"
