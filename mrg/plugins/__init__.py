"""The built-in plugins, listed in `registry.yaml`. They use only `mrg.sdk`, as a third party would."""
