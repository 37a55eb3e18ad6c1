"""Forms made from schemas: describe a field, choose its control, draw it."""
