"""Parquet files."""

from collections.abc import Iterator

from engine.corpus.readers.rows import Row, row_of_object
from engine.corpus.readers.source import Source

# Few, because one stored text can stand for that of every row.
ROWS_PER_BATCH = 8
BUFFER_BYTES = 1 << 20


def read_parquet(source: Source) -> Iterator[Row]:
    from pyarrow import ArrowException
    from pyarrow.parquet import ParquetFile

    try:
        limit = source.unpacked_limit
        with ParquetFile(source.path, buffer_size=BUFFER_BYTES, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            if sum(group.total_byte_size for group in groups) > limit:
                raise source.too_packed()
            number, size = 0, 0
            for batch in file.iter_batches(ROWS_PER_BATCH, use_threads=False):
                if (size := size + batch.nbytes) > limit:
                    raise source.too_packed()
                for record in batch.to_pylist():
                    number += 1
                    yield row_of_object(f"{source.name}, row {number}", record)
    except (ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(f"it is damaged or not a Parquet file ({error}).") from None
