"""All that knows chatbots or music. The generator works without this package."""
