# For `accelerate launch --config_file`. `envtune train --launch` uses it if the recipe has hardware.fsdp.
compute_environment: LOCAL_MACHINE
distributed_type: FSDP
num_machines: 1
num_processes: 8
# The trainer asks for bfloat16 itself where the GPU has it, and for activation checkpointing.
mixed_precision: "no"
dynamo_config:
  dynamo_backend: "no"
fsdp_config:
  fsdp_version: 2
  fsdp_auto_wrap_policy: TRANSFORMER_BASED_WRAP
  fsdp_reshard_after_forward: true
  fsdp_state_dict_type: SHARDED_STATE_DICT
  # Every process plays the first test before the model is sharded, so each needs the weights.
  fsdp_cpu_ram_efficient_loading: false
