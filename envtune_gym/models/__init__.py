"""Language models: how one is named, asked at an endpoint, loaded and sampled from. It knows no env."""
