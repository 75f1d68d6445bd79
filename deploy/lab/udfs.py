"""The Python function of the lab's PyFlink job."""

import time

from pyflink.table.udf import udf


@udf(result_type="BIGINT")
def score(price, millis):
    """Takes the given time for each row, as a model would."""
    time.sleep(millis / 1000)
    return price
