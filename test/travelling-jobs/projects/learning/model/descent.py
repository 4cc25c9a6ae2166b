def fit(x, y, rate, epochs):
    slope = offset = 0.0
    for _ in range(epochs):
        error = slope * x + offset - y
        slope -= rate * (error * x).mean()
        offset -= rate * error.mean()
    return slope, offset
