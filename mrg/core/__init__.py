"""Everything that is not a plugin. Private: plugins import `mrg.sdk`, programs import `mrg`."""
