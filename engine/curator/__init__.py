"""The curator and consolidation. Both only propose; the person decides in review."""
